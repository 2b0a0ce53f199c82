#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/import/facet.hpp"
#include "harness/import/mesh.hpp"
#include "harness/import/parts.hpp"

namespace retick::mesh {
namespace {

constexpr std::int64_t cells_max = std::int64_t{1} << 27;
/// No difference or product of two coordinates then overflows.
constexpr double position_max = 1e100;

struct Grid {
    /// In voxels.
    Int3 size;
    /// For each vertex.
    std::vector<Point> points;
};

/// The lowest and the highest corner of the box around the triangles.
std::pair<Position, Position> extent_of(const Mesh& mesh) {
    Position low = mesh.vertices[mesh.triangles.front().vertices[0]].position;
    Position high = low;
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t vertex : triangle.vertices) {
            const Position& position = mesh.vertices[vertex].position;
            if (!std::ranges::all_of(position, [](double part) { return std::abs(part) < position_max; })) {
                throw InputError(
                    fmt::format("this mesh has a value that is not a number, or is beyond {}; mend it or scale it down",
                                position_max));
            }
            std::ranges::transform(low, position, low.begin(), std::ranges::min);
            std::ranges::transform(high, position, high.begin(), std::ranges::max);
        }
    }
    return {low, high};
}

/// A triangle with two corners in one place shows nothing, and so must not count towards the mesh's height. Files hide
/// a part by scaling it to nothing.
void drop_collapsed_triangles(Mesh& mesh) {
    const auto is_collapsed = [&](const Triangle& triangle) {
        const auto corner = [&](std::size_t index) { return mesh.vertices[triangle.vertices[index]].position; };
        return corner(0) == corner(1) || corner(1) == corner(2) || corner(2) == corner(0);
    };
    if (!std::ranges::all_of(mesh.triangles, is_collapsed)) std::erase_if(mesh.triangles, is_collapsed);
}

/// Scales a mesh to a height, and centres it in the smallest grid that holds it. This is the one place where its
/// coordinates become integers, and all later steps are exact.
Grid fit_to_grid(const Mesh& mesh, int height) {
    const std::pair<Position, Position> extent = extent_of(mesh);
    const Position& low = extent.first;
    const Position lengths = minus(extent.second, low);
    // A flat mesh that a node has turned keeps a little height from rounding.
    if (lengths[2] <= std::ranges::max(lengths) * 1e-6)
        throw InputError("this mesh is flat, so it cannot be given a height; check the key up");
    const auto scaled = [&](double length) -> std::int64_t {
        return std::llround(length * static_cast<double>(height * steps) / lengths[2]);
    };
    Point sides{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        sides[axis] = std::max<std::int64_t>(divide_up(scaled(lengths[axis]), steps), 1);
    if (std::ranges::max(sides) > terrain::model_side_max || sides[0] * sides[1] * sides[2] > cells_max) {
        throw InputError(
            fmt::format("at a height of {} this mesh is over {} voxels long or spans over {} in all; lower height",
                        height, terrain::model_side_max, cells_max));
    }
    Grid grid{{static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])},
              std::vector<Point>(mesh.vertices.size())};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t margin = (sides[axis] * steps - scaled(lengths[axis])) / 2;
        for (const Triangle& triangle : mesh.triangles) {
            for (const std::uint32_t vertex : triangle.vertices)
                grid.points[vertex][axis] = scaled(mesh.vertices[vertex].position[axis] - low[axis]) + margin;
        }
    }
    return grid;
}

/// Moves a corner of an open part off the planes between voxels, where it would touch those on both sides.
Point nudged(const Point& point, Int3 size) {
    const auto within = [](std::int64_t part, int side) { return std::min(part | 1, side * steps - 1); };
    return {within(point[0], size.x), within(point[1], size.y), within(point[2], size.z)};
}

/// A voxel is part of the model if its centre is inside a closed part. That keeps volumes true, but would lose what is
/// thinner than a voxel, so voxels that the surface cuts also count where no such centre is near.
class Voxeliser {
public:
    Voxeliser(Int3 size, std::span<const Part> parts)
        : bounds_(Box::of_size(size)), cells_(bounds_.volume()), solids_(parts.size()) {
        for (std::size_t index = 0; index < parts.size(); ++index) solids_[index].part = parts[index];
    }

    void add_surface(const Facet& facet, std::uint32_t part) {
        const bool is_shell = part == Parts::open;
        const Box reach = facet.bounds().clipped(bounds_);
        bool shows = false;
        facet.shadow().for_each([&](Int3 line) {
            facet.near_plane(line).clipped(reach).for_each(
                [&](Int3 at) { shows = touch(facet, at, is_shell) || shows; });
        });
        if (shows && !is_shell) solids_[part].shows = true;
    }

    void add_boundary(const Facet& facet, std::uint32_t part) {
        const Box reach = facet.bounds().clipped(bounds_);
        Box{reach.low, {reach.high.x, reach.high.y, reach.low.z}}.for_each([&](Int3 at) {
            if (const auto crossing = facet.crossing(at.x, at.y))
                solids_[part].crossings.push_back({{at.x, at.y, crossing->z}, crossing->turn});
        });
    }

    terrain::Model finish() && {
        fill_insides();
        keep_thin_parts();
        std::vector<terrain::ModelRun> runs;
        std::uint32_t colour = 0;
        bounds_.for_each([&](Int3 at) {
            if (cell(at).is_kept == 0) return;
            // Deep inside, the colour of the surface below goes on.
            colour = surface_colour(at).value_or(colour);
            terrain::append_run(runs, {at, 1, colour});
        });
        if (runs.empty())
            throw InputError("nothing of this mesh shows: its faces have no area, or its alpha hides them");
        return terrain::model_of_runs(runs);
    }

private:
    static constexpr std::int64_t nearness_max = 31;

    struct Cell {
        std::uint32_t colour : 25 = 0;
        /// How near the triangle that gave the colour lies to the centre; 0 if none touches the voxel.
        std::uint32_t nearness : 5 = 0;
        std::uint32_t is_cut : 1 = 0;
        std::uint32_t is_kept : 1 = 0;
    };
    struct Crossing {
        Int3 at;
        int turn = 0;
    };
    struct Solid {
        Part part;
        /// False if its alpha hides all of it.
        bool shows = false;
        std::vector<Crossing> crossings;
    };

    std::int64_t index_of(Int3 at) const {
        return (std::int64_t{at.x} * bounds_.size().y + at.y) * bounds_.size().z + at.z;
    }
    Cell& cell(Int3 at) { return cells_[index_of(at)]; }

    /// Whether the facet shows in the voxel.
    bool touch(const Facet& facet, Int3 at, bool is_shell) {
        if (!facet.touches(at)) return false;
        const std::optional<std::uint32_t> colour = facet.colour_at(at);
        if (!colour) return false;
        Cell& here = cell(at);
        if (is_shell) here.is_kept = 1;
        if (here.is_cut == 0 && facet.touches(at, 1)) here.is_cut = 1;
        const std::int64_t nearness =
            std::max<std::int64_t>(nearness_max - facet.distance_to(at) * nearness_max / (2 * steps), 1);
        if (nearness <= here.nearness) return true;
        here.nearness = nearness & nearness_max;
        here.colour = *colour & ((1U << 25) - 1);
        return true;
    }

    /// Visits the index of each voxel within a solid whose crossings are sorted. Counting turns lets an oriented one
    /// overlap itself.
    template <class Visit>
    void for_each_within(const Solid& solid, Visit visit) const {
        int winding = 0;
        for (std::size_t index = 0; index + 1 < solid.crossings.size(); ++index) {
            // A part is closed, so this is back at 0 after the last crossing of each of its columns.
            winding = solid.part.is_oriented ? winding + solid.crossings[index].turn : 1 - winding;
            if (winding == 0) continue;
            Box{solid.crossings[index].at, solid.crossings[index + 1].at - Int3{0, 0, 1}}.clipped(bounds_).for_each(
                [&](Int3 at) { visit(index_of(at)); });
        }
    }

    /// Parts may overlap, and may be inside out. One that lies wholly within others, and faces the other way than they
    /// do, is a cavity. So the largest go first.
    void fill_insides() {
        std::ranges::stable_sort(solids_, [](const Solid& a, const Solid& b) {
            // Those that do not tell their outside are never cavities, but may hold one.
            if ((a.part.volume == 0) != (b.part.volume == 0)) return a.part.volume == 0;
            return std::max(a.part.volume, -a.part.volume) > std::max(b.part.volume, -b.part.volume);
        });
        // How many parts hold each voxel; negative if they are inside out.
        std::vector<std::int8_t> depths(cells_.size());
        for (Solid& solid : solids_) {
            if (!solid.shows) continue;
            std::ranges::stable_sort(solid.crossings, {}, &Crossing::at);
            const int sign = solid.part.volume < 0 ? -1 : 1;
            bool is_cavity = solid.part.volume != 0;
            for_each_within(solid, [&](std::int64_t index) { is_cavity = is_cavity && depths[index] * sign < 0; });
            for_each_within(solid, [&](std::int64_t index) {
                if (!is_cavity && depths[index] * sign < 0) return;
                depths[index] = static_cast<std::int8_t>(std::clamp(depths[index] + sign, -127, 127));
            });
        }
        for (std::size_t index = 0; index < depths.size(); ++index) {
            if (depths[index] != 0) cells_[index].is_kept = 1;
        }
    }

    bool keeps_any(const Box& box) {
        bool found = false;
        box.clipped(bounds_).for_each([&](Int3 at) { found = found || cell(at).is_kept != 0; });
        return found;
    }

    void keep_thin_parts() {
        // The tips at the bottom and the top also count, which makes the model as tall as was asked.
        const auto is_bare = [&](int z) { return !keeps_any({{0, 0, z}, {bounds_.high.x, bounds_.high.y, z}}); };
        const bool bottom_is_bare = is_bare(0);
        const bool top_is_bare = is_bare(bounds_.high.z);
        std::vector<Int3> thin;
        bounds_.for_each([&](Int3 at) {
            if (cell(at).is_cut == 0) return;
            const bool is_tip = (at.z == 0 && bottom_is_bare) || (at.z == bounds_.high.z && top_is_bare);
            if (is_tip || !keeps_any(Box{at, at}.grown(1))) thin.push_back(at);
        });
        // Their neighbours join them to the thick parts.
        for (const Int3 at : thin) {
            Box{at, at}.grown(1).clipped(bounds_).for_each([&](Int3 near) {
                if (cell(near).is_cut != 0) cell(near).is_kept = 1;
            });
        }
    }

    /// A voxel can be in view though the surface only passes through the one beside it.
    std::optional<std::uint32_t> surface_colour(Int3 at) {
        if (cell(at).nearness != 0) return std::uint32_t{cell(at).colour};
        for (const Int3 side : {Int3{0, 0, 1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}}) {
            if (!bounds_.contains(at + side)) continue;
            const Cell beside = cell(at + side);
            if (beside.nearness != 0 && beside.is_kept == 0) return std::uint32_t{beside.colour};
        }
        return std::nullopt;
    }

    Box bounds_;
    std::vector<Cell> cells_;
    std::vector<Solid> solids_;
};

}  // namespace

terrain::Model voxelise(Mesh mesh, int height, const Warn& warn) {
    if (mesh.triangles.empty()) throw InputError("this file has no faces; export it again with its meshes");
    drop_collapsed_triangles(mesh);
    const Grid grid = fit_to_grid(mesh, height);
    // After the scaling, so that seams finer than a step count as closed.
    const Parts parts = find_parts(mesh.triangles, grid.points);
    if (parts.open_edges > 0) {
        warn(
            fmt::format("this mesh is open along {} edges, so its open parts are a hollow shell; close its holes to "
                        "have them filled",
                        parts.open_edges));
    }
    Voxeliser voxeliser(grid.size, parts.closed);
    for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
        const Triangle& triangle = mesh.triangles[index];
        const Parts::Role& role = parts.roles[index];
        const auto facet_at = [&](const std::array<std::uint32_t, 3>& vertices) {
            std::array<Point, 3> corners{};
            std::ranges::transform(vertices, corners.begin(), [&](std::uint32_t vertex) {
                return role.part == Parts::open ? nudged(grid.points[vertex], grid.size) : grid.points[vertex];
            });
            return Facet(mesh, triangle, corners);
        };
        if (const Facet facet = facet_at(triangle.vertices); facet.has_area()) voxeliser.add_surface(facet, role.part);
        if (role.boundary) voxeliser.add_boundary(facet_at(*role.boundary), role.part);
    }
    return std::move(voxeliser).finish();
}

}  // namespace retick::mesh
