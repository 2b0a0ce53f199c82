#pragma once

#include "sim/systems/plants/foliage.hpp"

// Wood that grows, heals and rots.

namespace retick::plants {

/// Whether `grow` has anything to do for a tree.
bool can_grow(const Tree& tree);

/// One voxel's worth of growth. A tree that has lost wood gets some of it back, from the foot outwards. A whole one
/// becomes its own figure one voxel taller, as far as there is room. Returns the voxels that it gained.
int grow(Tick& tick, RowId id, const Foliage& crown);

/// Takes a share of its first wood from a dead tree, from the tips inwards. With the last of it the row goes.
void rot(Tick& tick, RowId id, Fixed share);

}  // namespace retick::plants
