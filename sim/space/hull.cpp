#include "sim/space/hull.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/space/flood_fill.hpp"

namespace retick::space {
namespace {

using precise::Real;
using precise::Vector;

/// Four blocks abreast give 15/16 of the true righting moment of a raft.
constexpr int hull_cuts = 4;
/// Hollows are not looked for in a thing whose bounds hold more cells.
constexpr std::int64_t hollow_search_max = 1 << 19;

Box box_around(std::span<const Int3> cells) {
    Box bounds;
    for (const Int3 cell : cells) bounds = bounds.joined({cell, cell});
    return bounds;
}

/// `whole` is the number of cells that make a share of 1.
std::vector<Hull::Block> blocks_of(std::span<const Int3> cells, Real side, std::int64_t whole) {
    struct Bin {
        Box bounds;
        std::array<std::int64_t, 3> sums{};
        std::int64_t count = 0;
    };
    const Box bounds = box_around(cells);
    const Int3 size = bounds.size();
    std::array<Bin, std::size_t{hull_cuts} * hull_cuts * hull_cuts> bins;
    for (const Int3 cell : cells) {
        const Int3 at = (cell - bounds.low) * hull_cuts;
        Bin& bin = bins[(at.x / size.x * hull_cuts + at.y / size.y) * hull_cuts + at.z / size.z];
        bin.bounds = bin.bounds.joined({cell, cell});
        bin.sums = {bin.sums[0] + cell.x, bin.sums[1] + cell.y, bin.sums[2] + cell.z};
        ++bin.count;
    }
    std::vector<Hull::Block> blocks;
    for (const Bin& bin : bins) {
        if (bin.count == 0) continue;
        Vector centre;
        for (int axis = 0; axis < 3; ++axis) centre[axis] = Real::ratio(bin.sums[axis], bin.count) + precise::one / 2;
        blocks.push_back({centre * side, Vector::of(bin.bounds.size()) * side, Real::ratio(bin.count, whole)});
    }
    return blocks;
}

/// How many cells of a plane lie in the shadow that some cast along the third axis.
std::int64_t outline_of(std::span<const Int3> cells, const Box& bounds, int Int3::*across, int Int3::*up) {
    const std::int64_t width = bounds.size().*across;
    std::vector<bool> is_shaded(width * (bounds.size().*up));
    for (const Int3 cell : cells) is_shaded[(cell - bounds.low).*up * width + (cell - bounds.low).*across] = true;
    return std::count(is_shaded.begin(), is_shaded.end(), true);
}

/// Lets water rise round a thing, a layer at a time, and finds the air that stays dry.
class HollowSearch {
public:
    HollowSearch(std::span<const Int3> cells, const Box& bounds) : box_(bounds.grown(1)), grid_(box_.volume()) {
        for (const Int3 cell : cells) at(cell) = Content::matter;
        for (int z = box_.low.z; z <= box_.high.z; ++z) flood_layer(z);
        bounds.for_each([&](Int3 cell) {
            if (at(cell) != Content::dry) return;
            hollow_.push_back(cell);
            is_open_ = is_open_ || at(cell + Int3{0, 0, 1}) == Content::flooded;
        });
    }

    const std::vector<Int3>& hollow() const { return hollow_; }
    /// Whether water can get in from above.
    bool is_open() const { return is_open_; }

private:
    enum class Content : std::uint8_t { dry, matter, flooded };

    Content& at(Int3 cell) {
        const Int3 offset = cell - box_.low;
        return grid_[(offset.z * box_.size().y + offset.y) * box_.size().x + offset.x];
    }

    void flood_layer(int z) {
        const Box layer{{box_.low.x, box_.low.y, z}, {box_.high.x, box_.high.y, z}};
        std::vector<Int3> reached;
        const auto flood = [&](Int3 cell) {
            if (!layer.contains(cell) || at(cell) != Content::dry) return;
            at(cell) = Content::flooded;
            reached.push_back(cell);
        };
        layer.for_each([&](Int3 cell) {
            if (z == box_.low.z || at(cell - Int3{0, 0, 1}) == Content::flooded) flood(cell);
        });
        flood_fill(reached, [&](Int3 cell) {
            for (const Int3 step : face_steps) flood(cell + step);
            return true;
        });
    }

    Box box_;
    std::vector<Content> grid_;
    std::vector<Int3> hollow_;
    bool is_open_ = false;
};

void add_hollows(Hull& hull, std::span<const Int3> cells, const Box& bounds, Real side) {
    if (bounds.volume() == std::ssize(cells) || bounds.volume() > hollow_search_max) return;
    const HollowSearch search(cells, bounds);
    if (search.hollow().empty()) return;
    hull.hollows = blocks_of(search.hollow(), side, std::ssize(cells));
    if (!search.is_open()) return;
    const Box around = box_around(search.hollow());
    for (const int x : {around.low.x, around.high.x + 1}) {
        for (const int y : {around.low.y, around.high.y + 1})
            hull.rim.push_back(Vector::of(Int3{x, y, around.high.z + 1}) * side);
    }
}

}  // namespace

Hull Hull::of_box(const Vector& size, int cuts) {
    Hull hull;
    const Vector part = size / cuts;
    Box::of_size({cuts, cuts, cuts}).for_each([&](Int3 cell) {
        const Vector at = Vector::centre_of(cell);
        const Vector middle = Vector{at.x * part.x, at.y * part.y, at.z * part.z} - size / 2;
        hull.blocks.push_back({middle, part, precise::one / (cuts * cuts * cuts)});
    });
    hull.volume = capped_product(capped_product(size.x, size.y), size.z);
    hull.exposure = {precise::one / size.x, precise::one / size.y, precise::one / size.z};
    return hull;
}

Hull Hull::of_cells(std::span<const Int3> cells, Real side) {
    const Box bounds = box_around(cells);
    const std::int64_t count = std::ssize(cells);
    Hull hull;
    hull.blocks = blocks_of(cells, side, count);
    for (const Block& block : hull.blocks) hull.centre += block.centre * block.share;
    hull.volume = capped_product(Real::whole(count), side * side * side);
    hull.exposure = Vector{Real::ratio(outline_of(cells, bounds, &Int3::y, &Int3::z), count),
                           Real::ratio(outline_of(cells, bounds, &Int3::x, &Int3::z), count),
                           Real::ratio(outline_of(cells, bounds, &Int3::x, &Int3::y), count)} /
                    side;
    add_hollows(hull, cells, bounds, side);
    return hull;
}

std::optional<Hull> Hull::of_shape(const VoxelShape& shape) {
    std::vector<Int3> cells;
    shape.cells.for_each([&](Int3 cell) {
        if (shape.at(cell).material != air) cells.push_back(cell);
    });
    return cells.empty() ? std::nullopt : std::optional(of_cells(cells, Real::of(shape.cell_side)));
}

}  // namespace retick::space
