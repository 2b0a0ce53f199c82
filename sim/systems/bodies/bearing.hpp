#pragma once

#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// Breaks the voxels of terrain that bear more than `[motion.capacity]` allows. As with an entity, what a body presses
/// down with is shared evenly between the voxels under it, and a blow does not count.
void load_terrain(const Store& store, const Stage& stage);

}  // namespace retick::bodies
