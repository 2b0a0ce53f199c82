#pragma once

#include <optional>

#include "harness/import/mesh.hpp"
#include "harness/import/vectors.hpp"

namespace retick::mesh {

/// A triangle of a mesh that has been scaled to the grid.
class Facet {
public:
    Facet(const Mesh& mesh, const Triangle& triangle, const std::array<Point, 3>& corners);

    bool has_area() const { return normal_ != Point{}; }
    /// The voxels that it may touch.
    Box bounds() const;
    /// The voxels of a line that its plane may touch. The line runs through `cell`, along the axis that the triangle
    /// faces most.
    Box near_plane(Int3 cell) const;
    /// `bounds` with that axis flattened: one cell for each such line.
    Box shadow() const;

    /// Whether it touches a voxel's cube, or with `inset` the cube less that many steps on each side.
    bool touches(Int3 cell, std::int64_t inset = 0) const;
    /// From a voxel's centre to its plane, in steps along the axis that it faces most.
    std::int64_t distance_to(Int3 cell) const;

    struct Crossing {
        /// The lowest voxel whose centre is above it.
        std::int32_t z = 0;
        /// 1 where the triangle faces up, and -1 where it faces down.
        std::int32_t turn = 0;
    };
    /// Where it crosses the line through the centres of a column. Of triangles that share an edge, just one counts.
    std::optional<Crossing> crossing(int x, int y) const;

    /// The value for `terrain.colour` near a voxel's centre; nothing where the surface has a hole.
    std::optional<std::uint32_t> colour_at(Int3 cell) const;

private:
    /// Twice the area of each corner's opposite triangle with a point, seen along an axis.
    Point weights(const Point& point, std::size_t axis) const;

    const Mesh* mesh_;
    Triangle triangle_;
    std::array<Point, 3> corners_{};
    Point normal_{};
    std::size_t main_axis_ = 0;
};

}  // namespace retick::mesh
