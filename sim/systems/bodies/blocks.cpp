#include "sim/systems/bodies/blocks.hpp"

#include <algorithm>
#include <map>

#include "sim/space/flood_fill.hpp"

namespace retick::bodies {
namespace {

constexpr std::uint32_t no_block = UINT32_MAX;

/// The mean of some points, which are given in half cells.
class MeanPoint {
public:
    void add(Int3 halves) {
        for (int axis = 0; axis < 3; ++axis) sums_[axis] += halves.*int3_parts[axis];
        ++count_;
    }
    std::int64_t count() const { return count_; }
    Vector in_cells() const {
        return {Real::ratio(sums_[0], 2 * count_), Real::ratio(sums_[1], 2 * count_),
                Real::ratio(sums_[2], 2 * count_)};
    }

private:
    std::array<std::int64_t, 3> sums_{};
    std::int64_t count_ = 0;
};

/// False as soon as there are too many.
bool divide_into_blocks(const Shape& shape, int side, std::int64_t count_max, Blocks& blocks) {
    blocks.of_cell.assign(shape.cells.size(), no_block);
    blocks.middles.clear();
    std::vector<std::int32_t> members;
    for (std::size_t seed = 0; seed < shape.cells.size(); ++seed) {
        if (blocks.of_cell[seed] != no_block) continue;
        if (std::ssize(blocks.middles) == count_max) return false;
        const auto block = static_cast<std::uint32_t>(blocks.middles.size());
        const Int3 place = shape.cells[seed].at() - shape.bounds.low;
        const Int3 low = shape.bounds.low + Int3{place.x / side, place.y / side, place.z / side} * side;
        const Box cube{low, low + Int3{side - 1, side - 1, side - 1}};
        MeanPoint middle;
        blocks.of_cell[seed] = block;
        members.assign(1, static_cast<std::int32_t>(seed));
        space::flood_fill(members, [&](std::int32_t cell) {
            middle.add(shape.cells[cell].at() * 2 + Int3{1, 1, 1});
            for (const std::int32_t next : shape.neighbours[cell]) {
                if (next == Shape::none || blocks.of_cell[next] != no_block || !cube.contains(shape.cells[next].at()))
                    continue;
                blocks.of_cell[next] = block;
                members.push_back(next);
            }
            return true;
        });
        blocks.middles.push_back(middle.in_cells());
    }
    return true;
}

}  // namespace

Blocks::Blocks(const Shape& shape, std::int64_t count_max) {
    const Int3 size = shape.bounds.size();
    const int longest = std::max({size.x, size.y, size.z});
    int side = 2;
    while (std::int64_t{side} * side * side * count_max < std::ssize(shape.cells)) ++side;
    while (!divide_into_blocks(shape, side, side < longest ? count_max : INT64_MAX, *this)) side += (side + 1) / 2;
    std::vector<std::map<std::uint32_t, MeanPoint>> borders(middles.size());
    for (std::size_t cell = 0; cell < shape.cells.size(); ++cell) {
        for (int axis = 0; axis < 3; ++axis) {
            const std::int32_t next = shape.neighbours[cell][2 * axis + 1];
            if (next == Shape::none || of_cell[next] == of_cell[cell]) continue;
            borders[of_cell[cell]][of_cell[next]].add(shape.cells[cell].at() + shape.cells[next].at() + Int3{1, 1, 1});
        }
    }
    for (std::uint32_t from = 0; from < borders.size(); ++from) {
        for (const auto& [to, faces] : borders[from]) seams.push_back({from, to, faces.count(), faces.in_cells()});
    }
}

}  // namespace retick::bodies
