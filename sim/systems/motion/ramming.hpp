#pragma once

#include <span>

#include "sim/systems/motion/surroundings.hpp"

// A thing that runs into an entity gives it only a velocity, which friction takes away again. These keep it from
// passing through.

namespace retick::motion {

/// Sets a solid's `ram`, and lengthens its `travel` to get it clear of that.
void give_way(const Surroundings& surroundings, Mover& mover);

/// Once all have travelled: a solid that could not give way shoves the entities ahead of it. Where a wall holds them it
/// stops its ram, and under a ceiling a floor that rises. One that comes on all the same, and weighs more than the
/// solid can bear, flattens it.
void stop_rams(Tick& tick, const Surroundings& surroundings, std::span<Mover> movers);

}  // namespace retick::motion
