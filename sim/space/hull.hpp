#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/engine/math/real_vector.hpp"
#include "sim/space/occupant.hpp"

namespace retick::space {

/// A thing as water and wind meet it: a few blocks that stand for its volume, and the areas that it shows.
/// Lengths are in voxels, along the thing's own axes.
struct Hull {
    /// A part of the volume, which is taken to be spread evenly through a box.
    struct Block {
        /// The middle of that volume.
        precise::Vector centre;
        /// Of the box.
        precise::Vector size;
        /// Its volume over that of all the thing's matter.
        precise::Real share;
    };

    /// A solid box that has its middle at the origin, cut into `cuts` blocks along each axis. One that never tilts
    /// needs only 1.
    static Hull of_box(const precise::Vector& size, int cuts = 1);
    /// Of some cells with a side in voxels. There is at least one, and each is listed once.
    static Hull of_cells(std::span<const Int3> cells, precise::Real side);
    /// Of the cells that are not air; nothing if there are none.
    static std::optional<Hull> of_shape(const VoxelShape& shape);

    /// The thing's matter.
    std::vector<Block> blocks;
    /// The air within it that water cannot reach from below or from the side, as in a boat.
    std::vector<Block> hollows;
    /// The corners of the top of the hollows. Water that covers one floods them. Sealed hollows have none.
    std::vector<precise::Vector> rim;
    /// Of its matter, in voxels.
    precise::Real volume;
    /// The middle of its matter.
    precise::Vector centre;
    /// The area of its outline as seen along each axis, over its volume.
    precise::Vector exposure;
};

}  // namespace retick::space
