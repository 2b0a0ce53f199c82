#pragma once

#include "sim/systems/motion/surroundings.hpp"

// A thing that runs into an entity gives it only a velocity, which friction takes away again. These keep it from
// passing through.

namespace retick::motion {

/// Sets a solid's `ram`, and lengthens its `travel` to get it clear of that.
void give_way(const Surroundings& surroundings, Mover& mover);

/// Where a wall kept a solid from giving way, it stops its ram. One that comes on all the same, and weighs more than it
/// can bear, flattens it.
void stop_ram(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Sweep& sweep);

}  // namespace retick::motion
