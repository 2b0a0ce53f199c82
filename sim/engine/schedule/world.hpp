#pragma once

#include <cstdint>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/decimal.hpp"

namespace retick {

/// Of simulated time, in every world.
inline constexpr int ticks_per_second = 60;

/// What all systems share: the size of the world and its scale.
struct World {
    /// In voxels: at most 4,096 by 4,096 and 1,024 high, with 2^32 in all. The sides are walls and the floor is
    /// bedrock.
    Int3 size;
    /// The side of a voxel, from 0.005 to 4 metres.
    Decimal voxel;
    /// From 0 to 50 m/s².
    Decimal gravity;

    /// All of its voxels.
    Box bounds() const { return Box::of_size(size); }
    /// A length in metres as voxels.
    Fixed voxels(Decimal metres) const { return (metres / voxel).fixed(); }
    /// A speed in m/s as voxels a tick.
    Fixed voxels_per_tick(Decimal speed) const {
        return Fixed::from_raw((speed / voxel).scaled(Fixed::unit, ticks_per_second));
    }
};

}  // namespace retick
