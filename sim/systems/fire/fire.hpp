#pragma once

// All that other systems and presenters may use of `fire`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/fire/fields.hpp"
#include "sim/systems/fire/things.hpp"

namespace retick::fire {

/// Fire and smoke: see docs/fire.md.
SystemType system();

}  // namespace retick::fire
