#include "sim/systems/terrain/survey.hpp"

#include "sim/space/ground.hpp"

namespace retick::terrain {

int count_in_leaf(const std::uint8_t* cells, std::uint8_t value) {
    // A narrow sum over a known length runs on vectors, which `std::ranges::count` does not.
    std::uint16_t count = 0;
    for (int index = 0; index < leaf_cells; ++index)
        count = static_cast<std::uint16_t>(count + (cells[index] == value ? 1 : 0));
    return count;
}

std::int64_t count_material(const View& view, const Box& box, MaterialId id) {
    const auto grid = view.read(material);
    const Box inside = box.clipped(view.world().bounds());
    if (inside.empty()) return 0;
    std::int64_t count = 0;
    const auto leaf_around = [](Int3 cell) { return Int3{cell.x / leaf_side, cell.y / leaf_side, cell.z / leaf_side}; };
    Box{leaf_around(inside.low), leaf_around(inside.high)}.for_each([&](Int3 at) {
        const Int3 low = at * leaf_side;
        const Box part = Box{low, low + Int3{1, 1, 1} * (leaf_side - 1)}.clipped(inside);
        const ChunkId leaf = grid.layout().leaf_of(low);
        const std::span<const MaterialId, leaf_cells> cells = grid.leaf(leaf);
        if (grid.uniform(leaf)) {
            count += cells[0] == id ? part.volume() : 0;
        } else if (part.volume() == leaf_cells) {
            count += count_in_leaf(cells.data(), id);
        } else {
            part.for_each([&](Int3 cell) { count += cells[Layout::index_in_leaf(cell)] == id ? 1 : 0; });
        }
    });
    return count;
}

std::int64_t count_voxels(const View& view, const Box& box) {
    return box.clipped(view.world().bounds()).volume() - count_material(view, box, air);
}

int surface_height(const View& view, int x, int y) {
    return space::Ground(view).floor_below({x, y, view.world().size.z}).z;
}

}  // namespace retick::terrain
