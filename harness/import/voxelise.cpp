#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "harness/import/facet.hpp"
#include "harness/import/mesh.hpp"

namespace retick::mesh {
namespace {

constexpr std::int64_t steps = Facet::steps;
constexpr std::int64_t cells_max = std::int64_t{1} << 27;

/// Scales a mesh to a height, centres it in the smallest grid that holds it, and returns that grid's size.
Int3 fit_to_grid(Mesh& mesh, int height) {
    Point low = mesh.vertices[mesh.triangles.front().vertices[0]].position;
    Point high = low;
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t vertex : triangle.vertices) {
            std::ranges::transform(low, mesh.vertices[vertex].position, low.begin(), std::ranges::min);
            std::ranges::transform(high, mesh.vertices[vertex].position, high.begin(), std::ranges::max);
        }
    }
    if (high[2] == low[2]) throw InputError("this mesh is flat, so it cannot be given a height; check the key up");
    const auto scaled = [&](Int128 length) {
        return divide_rounded<Int128>(length * height * steps, high[2] - low[2]);
    };
    Point sides{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Int128 side = divide_up<Int128>(scaled(high[axis] - low[axis]), steps);
        sides[axis] = static_cast<std::int64_t>(std::clamp<Int128>(side, 1, terrain::model_side_max + 1));
    }
    if (std::ranges::max(sides) > terrain::model_side_max || sides[0] * sides[1] * sides[2] > cells_max) {
        throw InputError(
            fmt::format("at a height of {} this mesh is over {} voxels long or spans over {} in all; lower height",
                        height, terrain::model_side_max, cells_max));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Int128 margin = (Int128{sides[axis]} * steps - scaled(high[axis] - low[axis])) / 2;
        for (Vertex& vertex : mesh.vertices) {
            // Only a vertex that no triangle uses can lie outside.
            const std::int64_t within = std::clamp(vertex.position[axis], low[axis], high[axis]);
            vertex.position[axis] = static_cast<std::int64_t>(scaled(within - low[axis]) + margin);
        }
    }
    return {static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])};
}

/// Moves open parts off the planes between voxels, where they would touch those on both sides.
void nudge_open_parts(Mesh& mesh, const Parts& parts, Int3 size) {
    const Point ends{size.x * steps, size.y * steps, size.z * steps};
    for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
        if (parts.of_triangle[index] != Parts::open) continue;
        for (const std::uint32_t vertex : mesh.triangles[index].vertices) {
            Point& position = mesh.vertices[vertex].position;
            for (std::size_t axis = 0; axis < 3; ++axis) position[axis] = std::min(position[axis] | 1, ends[axis] - 1);
        }
    }
}

/// A voxel is part of the model if its centre is inside a closed part. That keeps volumes true, but would lose what is
/// thinner than a voxel, so voxels that the surface cuts also count where no such centre is near.
class Voxeliser {
public:
    explicit Voxeliser(Int3 size) : bounds_(Box::of_size(size)), cells_(bounds_.volume()) {}

    void add(const Facet& facet, std::uint32_t part) {
        const Box reach = facet.bounds().clipped(bounds_);
        facet.shadow().for_each([&](Int3 line) {
            facet.near_plane(line).clipped(reach).for_each([&](Int3 at) { touch(facet, at, part == Parts::open); });
        });
        if (part == Parts::open) return;
        Box{reach.low, {reach.high.x, reach.high.y, reach.low.z}}.for_each([&](Int3 at) {
            if (const auto crossing = facet.crossing(at.x, at.y)) {
                crossings_.push_back({{at.x, at.y, crossing->z}, part, crossing->turn});
            }
        });
    }

    terrain::Model finish(bool is_oriented) && {
        fill_insides(is_oriented);
        keep_thin_parts();
        std::vector<terrain::ModelRun> runs;
        std::uint32_t colour = 0;
        bounds_.for_each([&](Int3 at) {
            if (cell(at).is_kept == 0) return;
            // Deep inside, the colour of the surface below goes on.
            colour = surface_colour(at).value_or(colour);
            terrain::append_run(runs, {at, 1, colour});
        });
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
        std::uint32_t part = 0;
        int turn = 0;
    };

    Cell& cell(Int3 at) { return cells_[(std::int64_t{at.x} * bounds_.size().y + at.y) * bounds_.size().z + at.z]; }

    void touch(const Facet& facet, Int3 at, bool is_shell) {
        if (!facet.touches(at)) return;
        const std::optional<std::uint32_t> colour = facet.colour_at(at);
        if (!colour) return;
        Cell& here = cell(at);
        if (is_shell) here.is_kept = 1;
        if (here.is_cut == 0 && facet.touches(at, 1)) here.is_cut = 1;
        const std::int64_t nearness =
            std::max<std::int64_t>(nearness_max - facet.distance_to(at) * nearness_max / (2 * steps), 1);
        if (nearness <= here.nearness) return;
        here.nearness = nearness & nearness_max;
        here.colour = *colour & ((1U << 25) - 1);
    }

    /// Each part is filled by itself, so parts may overlap. Counting turns also lets an oriented part overlap itself.
    void fill_insides(bool is_oriented) {
        std::ranges::stable_sort(crossings_, {},
                                 [](const Crossing& crossing) { return std::tuple(crossing.part, crossing.at); });
        int winding = 0;
        for (std::size_t index = 0; index + 1 < crossings_.size(); ++index) {
            // A part is closed, so this is back at 0 after the last crossing of each of its columns.
            winding = is_oriented ? winding + crossings_[index].turn : 1 - winding;
            if (winding == 0) continue;
            Box{crossings_[index].at, crossings_[index + 1].at - Int3{0, 0, 1}}.clipped(bounds_).for_each(
                [&](Int3 at) { cell(at).is_kept = 1; });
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
    std::vector<Crossing> crossings_;
};

}  // namespace

terrain::Model voxelise(Mesh mesh, int height, const Warn& warn) {
    if (mesh.triangles.empty()) throw InputError("this file has no faces; export it again with its meshes");
    const Int3 size = fit_to_grid(mesh, height);
    // After the scaling, so that seams finer than a step count as closed.
    const Parts parts = find_parts(mesh);
    if (parts.open_edges > 0) {
        warn(
            fmt::format("this mesh is open along {} edges, so its open parts are a hollow shell; close its holes to "
                        "have them filled",
                        parts.open_edges));
    }
    nudge_open_parts(mesh, parts, size);
    Voxeliser voxeliser(size);
    for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
        const Facet facet(mesh, mesh.triangles[index]);
        if (facet.has_area()) voxeliser.add(facet, parts.of_triangle[index]);
    }
    return std::move(voxeliser).finish(parts.is_oriented);
}

}  // namespace retick::mesh
