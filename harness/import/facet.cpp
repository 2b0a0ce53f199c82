#include "harness/import/facet.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/space/terrain_fields.hpp"

namespace retick::mesh {
namespace {

constexpr std::array axes{&Int3::x, &Int3::y, &Int3::z};
constexpr int channel_max = 255;

Point minus(const Point& a, const Point& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

Point cross(const Point& a, const Point& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

std::int64_t dot(const Point& a, const Point& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Point centre_of(Int3 cell) {
    constexpr std::int64_t half = Facet::steps / 2;
    return {cell.x * Facet::steps + half, cell.y * Facet::steps + half, cell.z * Facet::steps + half};
}

std::int32_t divide_down(std::int64_t numerator, std::int64_t denominator) {
    const bool rounds_up = numerator % denominator != 0 && (numerator < 0) != (denominator < 0);
    return static_cast<std::int32_t>(numerator / denominator - (rounds_up ? 1 : 0));
}

/// The texture repeats.
Rgba texel_at(const Texture& texture, std::int64_t across, std::int64_t up) {
    const auto index = [](std::int64_t share, int count) {
        return static_cast<std::int64_t>(static_cast<std::uint32_t>(share)) * count >> fraction_bits;
    };
    return texture
        .texels[(texture.height - 1 - index(up, texture.height)) * texture.width + index(across, texture.width)];
}

}  // namespace

Facet::Facet(const Mesh& mesh, const Triangle& triangle) : mesh_(&mesh), triangle_(triangle) {
    for (std::size_t corner = 0; corner < 3; ++corner)
        corners_[corner] = mesh.vertices[triangle.vertices[corner]].position;
    normal_ = cross(minus(corners_[1], corners_[0]), minus(corners_[2], corners_[0]));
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
    const Surface& surface = mesh_->surfaces[triangle_.surface];
    if (!surface.is_painted) return 0;
    // Without its negative weights, a point beside the triangle stands for one on its edge.
    Point shares = weights(centre_of(cell), main_axis_);
    for (std::int64_t& share : shares) share = std::max<std::int64_t>(share, 0);
    const auto blend = [&](auto value_of) {
        Int128 sum = 0;
        for (std::size_t corner = 0; corner < 3; ++corner) {
            sum += Int128{shares[corner]} * value_of(mesh_->vertices[triangle_.vertices[corner]]);
        }
        return static_cast<std::int64_t>(divide_rounded<Int128>(sum, shares[0] + shares[1] + shares[2]));
    };
    const Rgba texel = surface.texture < 0 ? white
                                           : texel_at(mesh_->textures[surface.texture],
                                                      blend([](const Vertex& vertex) { return vertex.uv[0]; }),
                                                      blend([](const Vertex& vertex) { return vertex.uv[1]; }));
    const auto channel = [&](std::size_t index) {
        const std::int64_t product =
            blend([&](const Vertex& vertex) { return vertex.colour[index]; }) * texel[index] * surface.colour[index];
        return static_cast<std::uint32_t>(
            divide_rounded<std::int64_t>(product, std::int64_t{channel_max} * channel_max));
    };
    if (surface.has_holes && channel(3) <= channel_max / 2) return std::nullopt;
    return terrain::painted | channel(0) << 16 | channel(1) << 8 | channel(2);
}

}  // namespace retick::mesh
