#pragma once

#include <cstdint>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/decimal.hpp"

namespace retick {

inline constexpr int ticks_per_second = 60;

/// What all systems share: the size of the world and its scale.
struct World {
    /// In voxels. The sides are walls and the floor is bedrock.
    Int3 size;
    /// The side of a voxel, in metres.
    Decimal voxel;
    /// In m/s².
    Decimal gravity;

    Box bounds() const { return Box::of_size(size); }
    /// A length in metres as voxels.
    Fixed voxels(Decimal metres) const { return (metres / voxel).fixed(); }
    /// A speed in m/s as voxels a tick.
    Fixed voxels_per_tick(Decimal speed) const {
        return Fixed::from_raw((speed / voxel).scaled(Fixed::unit, ticks_per_second));
    }
};

}  // namespace retick
