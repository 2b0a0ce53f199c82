#pragma once

#include "harness/import/mesh.hpp"
#include "harness/import/vectors.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick::mesh {

/// A closed surface.
struct Part {
    /// Whether neighbouring faces agree on which side is the outside.
    bool is_oriented = true;
    /// Six times the space within, in cubic steps: negative if its faces look inwards, and 0 if they do not tell.
    Int128 volume = 0;
};

/// Which triangles enclose a space.
struct Parts {
    static constexpr std::uint32_t open = ~std::uint32_t{0};

    struct Role {
        /// An index into `closed`, or `open`.
        std::uint32_t part = open;
        /// The vertices by which it bounds that part, which for the back of a quad may not be its own. Nothing for one
        /// that only gives colour: the back of a two-sided face, or a wall between two solids.
        std::optional<std::array<std::uint32_t, 3>> boundary;
    };

    std::vector<Part> closed;
    /// For each triangle.
    std::vector<Role> roles;
    /// The edges at which one-sided faces end.
    std::size_t open_edges = 0;
};

/// `points` has the place of each vertex. Those in the same place count as one, and triangles are of one part if
/// vertices join them. A fin that stands off a closed surface is open, and leaves that surface closed.
Parts find_parts(std::span<const Triangle> triangles, std::span<const Point> points);

}  // namespace retick::mesh
