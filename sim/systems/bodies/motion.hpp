#pragma once

#include "sim/space/occupants.hpp"
#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// Moves the awake bodies through one tick, and leaves each with the loads that it bore.
void move_bodies(const Store& store, const space::Occupants& others, Stage& stage);

/// Puts to sleep the islands in which every body has been at rest for long enough.
void sleep_islands(const Store& store, Stage& stage);

}  // namespace retick::bodies
