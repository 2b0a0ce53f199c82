#pragma once

#include <vector>

#include "sim/engine/math/box.hpp"
#include "sim/space/materials.hpp"

namespace retick::space {

/// Tells what fire has consumed of things, as `terrain::Edited` does of terrain.
struct Ash {
    /// One cell of a thing.
    struct Spot {
        /// Where it was. It may lie outside the world.
        Int3 voxel;
        /// What it was before it burnt.
        MaterialId material = air;
        /// Its side, in voxels, from 1/64 to 64.
        Fixed side;
    };

    /// In a fixed order.
    std::vector<Spot> spots;
};

}  // namespace retick::space
