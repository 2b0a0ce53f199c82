#pragma once

// All that other systems and presenters may use of `water`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/water/events.hpp"
#include "sim/systems/water/fields.hpp"
#include "sim/systems/water/ponds.hpp"

namespace retick::water {

/// Water that flows, fills caves and comes to rest: see docs/water.md.
SystemType system();

}  // namespace retick::water
