#include "sim/systems/animals/habitat.hpp"

#include <algorithm>

namespace retick::animals {

Habitat::Habitat(const View& view) : ground_(view), terrain_(view.read(terrain::material)), media_(view) {
    view.read(plants::trees).for_each([&](RowId /*id*/, const plants::Tree& tree) {
        if (tree.is_standing()) trees_.push_back(tree);
    });
}

bool Habitat::is_under_water(Vec3 place) const {
    const space::Pool water = pool(place.cell());
    return place.z.raw >= water.bottom && place.z.raw < water.surface;
}

std::optional<Int3> Habitat::find_near(Int3 near, const Materials::Set& wanted, Random random) const {
    const auto cells = terrain_.leaf_at(near);
    const int first = random.below(leaf_cells);
    for (int count = 0; count < leaf_cells; ++count) {
        const int index = (first + count) % leaf_cells;
        if (wanted[cells[index]])
            return near - Layout::offset_in_leaf(Layout::index_in_leaf(near)) + Layout::offset_in_leaf(index);
    }
    return std::nullopt;
}

std::optional<Int3> Habitat::step(const Species& species, Int3 from, int x, int y) const {
    // The same `step` bounds the way up and the way down, and both columns need room above the higher floor.
    for (Int3 to{x, y, from.z + species.step}; to.z >= from.z - species.step; --to.z) {
        if (!ground_.blocks(to - Int3{0, 0, 1})) continue;
        const int top = std::max(from.z, to.z) + species.headroom;
        const bool can_rise = ground_.is_clear(from + Int3{0, 0, species.headroom}, top);
        return can_rise && ground_.is_clear(to, top) ? std::optional(to) : std::nullopt;
    }
    return std::nullopt;
}

}  // namespace retick::animals
