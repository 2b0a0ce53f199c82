#pragma once

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// Takes a loaded basin through one tick, and returns how many substeps that took. What flies off a ledge is left in
/// the faces of `Basin::spilling`.
int run_substeps(Tick& tick, const Rules& rules, Basin& basin);

}  // namespace retick::water
