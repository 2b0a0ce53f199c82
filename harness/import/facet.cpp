#include "harness/import/facet.hpp"

#include <algorithm>
#include <cstdlib>

namespace retick::mesh {
namespace {

constexpr std::array axes{&Int3::x, &Int3::y, &Int3::z};

Point centre_of(Int3 cell) {
    constexpr std::int64_t half = steps / 2;
    return {cell.x * steps + half, cell.y * steps + half, cell.z * steps + half};
}

std::int32_t divide_down(std::int64_t numerator, std::int64_t denominator) {
    const bool rounds_up = numerator % denominator != 0 && (numerator < 0) != (denominator < 0);
    return static_cast<std::int32_t>(numerator / denominator - (rounds_up ? 1 : 0));
}

}  // namespace

Facet::Facet(const Mesh& mesh, const Triangle& triangle, const std::array<Point, 3>& corners)
    : mesh_(&mesh), triangle_(triangle), corners_(corners), normal_(normal_of(corners[0], corners[1], corners[2])) {
    main_axis_ =
        std::ranges::max_element(normal_, {}, [](std::int64_t part) { return std::abs(part); }) - normal_.begin();
}

Box Facet::bounds() const {
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [least, most] = std::minmax({corners_[0][axis], corners_[1][axis], corners_[2][axis]});
        box.low.*axes[axis] = divide_down(least - 1, steps);
        box.high.*axes[axis] = divide_down(most, steps);
    }
    return box;
}

Box Facet::shadow() const {
    Box box = bounds();
    box.high.*axes[main_axis_] = box.low.*axes[main_axis_];
    return box;
}

Box Facet::near_plane(Int3 cell) const {
    const std::int32_t away =
        divide_down(dot(normal_, minus(corners_[0], centre_of(cell))), normal_[main_axis_] * steps);
    // Across one voxel the plane moves by at most one more each way.
    Box line{cell, cell};
    line.low.*axes[main_axis_] += away - 2;
    line.high.*axes[main_axis_] += away + 2;
    return line;
}

bool Facet::touches(Int3 cell, std::int64_t inset) const {
    const Point centre = centre_of(cell);
    // Two convex shapes are apart just if their shadows on one of a few lines are.
    const auto separates = [&](const Point& line) {
        const auto along = [&](std::size_t corner) { return dot(line, minus(corners_[corner], centre)); };
        const auto [least, most] = std::minmax({along(0), along(1), along(2)});
        const std::int64_t reach = (steps / 2 - inset) * (std::abs(line[0]) + std::abs(line[1]) + std::abs(line[2]));
        return least > reach || most < -reach;
    };
    if (separates(normal_)) return false;
    for (const Point& axis : {Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
        if (separates(axis)) return false;
        for (std::size_t corner = 0; corner < 3; ++corner) {
            if (separates(cross(axis, minus(corners_[(corner + 1) % 3], corners_[corner])))) return false;
        }
    }
    return true;
}

std::int64_t Facet::distance_to(Int3 cell) const {
    return std::abs(dot(normal_, minus(corners_[0], centre_of(cell))) / normal_[main_axis_]);
}

Point Facet::weights(const Point& point, std::size_t axis) const {
    Point all{};
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const std::int64_t area =
            cross(minus(corners_[(corner + 1) % 3], point), minus(corners_[(corner + 2) % 3], point))[axis];
        all[corner] = normal_[axis] < 0 ? -area : area;
    }
    return all;
}

std::optional<Facet::Crossing> Facet::crossing(int x, int y) const {
    if (normal_[2] == 0) return std::nullopt;
    const int turn = normal_[2] > 0 ? 1 : -1;
    const Point centre = centre_of({x, y, 0});
    const Point shares = weights(centre, 2);
    for (std::size_t corner = 0; corner < 3; ++corner) {
        // A line that meets an edge counts as lying a little to its east, and less still to its north.
        const Point edge = minus(corners_[(corner + 2) % 3], corners_[(corner + 1) % 3]);
        const std::int64_t nudged = turn * (edge[1] != 0 ? -edge[1] : edge[0]);
        if (shares[corner] < 0 || (shares[corner] == 0 && nudged < 0)) return std::nullopt;
    }
    return Crossing{divide_down(dot(normal_, minus(corners_[0], centre)), normal_[2] * steps) + 1, turn};
}

std::optional<std::uint32_t> Facet::colour_at(Int3 cell) const {
    const Point shares = weights(centre_of(cell), main_axis_);
    std::array<WeightedCorner, 3> corners;
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const Vertex& vertex = mesh_->vertices[triangle_.vertices[corner]];
        // Without its negative weights, a point beside the triangle stands for one on its edge.
        corners[corner] = {std::max<std::int64_t>(shares[corner], 0), vertex.uv, vertex.colour};
    }
    return shade(mesh_->surfaces[triangle_.surface], corners);
}

}  // namespace retick::mesh
