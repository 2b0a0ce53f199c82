#pragma once

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// Takes a loaded basin through one tick, and returns how many steps its tiles took in all. What flies off a ledge is
/// left in the faces of `Basin::spilling`.
std::int64_t run_substeps(Tick& tick, const Rules& rules, Basin& basin);

}  // namespace retick::water
