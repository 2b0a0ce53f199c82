#pragma once

#include <array>
#include <cstdint>

#include "render/scene/volume.hpp"
#include "sim/engine/math/fixed.hpp"

namespace retick::render {

/// The water's surface over one column. Corners come in the order (0, 0), (1, 0), (0, 1), (1, 1).
struct WaterPatch {
    /// The surface at one corner of the column. Heights are in voxels, and slopes are rise over run.
    struct Corner {
        Fixed height;   ///< Above z = 0.
        Fixed slope_x;  ///< Only shading uses the slopes. Neighbours that share them look smooth.
        /// Northwards, as `slope_x` is eastwards.
        Fixed slope_y;
    };

    /// A flat surface at a height in voxels.
    static WaterPatch level(Fixed height) {
        const Corner flat{height, {}, {}};
        return {{flat, flat, flat, flat}};
    }

    /// The lowest and highest cell that the surface passes through or touches.
    int lowest_cell() const;
    /// See `lowest_cell`.
    int highest_cell() const;

    /// The patch as the record of a cell in the brick whose floor is at `brick_floor`.
    std::array<std::uint32_t, 6> record(int brick_floor) const;

    /// The patch of a cell of the water that is not empty. That of a filled one is level with its top.
    static WaterPatch in(const Volume& water, Int3 cell);
    /// The mean height of the corners.
    Fixed middle() const { return (corners[0].height + corners[1].height + corners[2].height + corners[3].height) / 4; }

    /// South-west, south-east, north-west and north-east.
    std::array<Corner, 4> corners;
};

}  // namespace retick::render
