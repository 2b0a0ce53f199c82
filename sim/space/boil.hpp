#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick::space {

/// Asks that water be turned into vapour, as it is where it puts a fire out. The provider of the air takes what it
/// finds at each place, standing or as wetness, and no more.
struct Boil {
    /// One place.
    struct Spot {
        /// The voxel that the water is in or on.
        Int3 voxel;
        /// In 1/65,536 voxel, from 1 to 2^20.
        std::int32_t amount = 0;
    };

    /// They are boiled in order.
    std::vector<Spot> spots;
};

}  // namespace retick::space
