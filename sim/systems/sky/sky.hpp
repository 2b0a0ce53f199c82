#pragma once

// All that other systems and presenters may use of `sky`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/sky/fields.hpp"

namespace retick::sky {

/// The day, the weather and the water cycle: see docs/sky.md.
SystemType system();

}  // namespace retick::sky
