#pragma once

#include <cstdint>
#include <vector>

#include "sim/systems/bodies/shape.hpp"

namespace retick::bodies {

/// A large body's cells in a few blocks, between which its stress is solved. A block is what is joined within one cube
/// of a coarser grid, so a thin neck stays as thin as it is, and parts that only lie close stay apart.
struct Blocks {
    /// The faces between two blocks.
    struct Seam {
        std::uint32_t from = 0;
        std::uint32_t to = 0;
        std::int64_t faces = 0;
        /// In cells, from the grid's origin.
        Vector middle;
    };

    /// The cubes are as small as `count_max` blocks allow.
    Blocks(const Shape& shape, std::int64_t count_max);

    std::vector<std::uint32_t> of_cell;
    /// In cells, from the grid's origin.
    std::vector<Vector> middles;
    std::vector<Seam> seams;
};

}  // namespace retick::bodies
