#pragma once

#include "sim/systems/motion/crowd.hpp"

namespace retick::motion {

/// Moves a solid or a liquid by as much of its `travel` as the terrain and its neighbours allow, and finds its support.
void travel(const Ground& ground, Mover& mover);

/// Moves a gas, which only the bounds of the world can stop.
void drift(const Ground& ground, const World& world, Mover& mover);

}  // namespace retick::motion
