#pragma once

#include "sim/systems/motion/forces.hpp"

namespace retick::motion {

/// Moves a solid or a liquid by as much of its `travel` as its surroundings and neighbours allow, and finds its
/// support.
void travel(Tick& tick, const Forces& forces, const Surroundings& surroundings, Mover& mover);

/// Moves a gas, which only the bounds of the world can stop.
void drift(const Ground& ground, const World& world, Mover& mover);

}  // namespace retick::motion
