#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/space/hand_overs.hpp"
#include "sim/systems/collapse/fields.hpp"
#include "sim/systems/undo/undo.hpp"

namespace retick::collapse {

/// A chunk that has lost its support. `collapse` finds it, and the terrain hands it over to one taker. There are fewer
/// than 32,768 voxels in it, unless a setting allows more.
using Detached = terrain::Detached;
/// One of its voxels.
using LooseVoxel = terrain::LooseVoxel;

/// Finds what a carve or a burn has left floating, and lets it fall.
SystemType system();

}  // namespace retick::collapse
