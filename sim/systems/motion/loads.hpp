#pragma once

#include <vector>

#include "sim/systems/motion/surroundings.hpp"

namespace retick::motion {

/// Passes each solid's mass down to all that it stands on, in proportion to the area of contact, and sets every
/// `load_g`. Terrain that bears more than it can is broken, and an entity that is squeezed too hard is flattened.
void weigh(Tick& tick, const Surroundings& surroundings, std::vector<Mover>& movers);

/// Lets the things of other systems break the terrain under them in the same way, and press entities.
void listen_for_loads(Setup& setup);

}  // namespace retick::motion
