#include "sim/systems/animals/habitat.hpp"

#include <algorithm>

namespace retick::animals {

Habitat::Habitat(const View& view)
    : size_(view.world().size),
      materials_(&view.shared<Materials>()),
      terrain_(view.read(terrain::material)),
      ramps_(view.read(terrain::ramp)),
      pools_(view),
      has_water_(pools_.layers() > 0),
      cover_(view) {
    view.read(plants::trees).for_each([&](RowId /*id*/, const plants::Tree& tree) {
        if (tree.is_standing()) trees_.push_back(tree);
    });
}

Vec3 Habitat::within_walls(Vec3 place) const {
    return {std::clamp(place.x, half, Fixed::whole(size_.x) - half),
            std::clamp(place.y, half, Fixed::whole(size_.y) - half), place.z};
}

bool Habitat::is_under_water(Vec3 place) const {
    static_assert(water::voxel_units == Fixed::unit);
    const water::Pool water = pool(place.cell());
    return place.z.raw >= water.bottom && place.z.raw < water.surface;
}

Int3 Habitat::perch_below(Int3 from) const {
    from.z = std::clamp(from.z, 0, size_.z);
    while (from.z > 0 && material(from - Int3{0, 0, 1}) == air) --from.z;
    return from;
}

Int3 Habitat::floor_below(Int3 from) const {
    from.z = std::clamp(from.z, 0, size_.z);
    while (!is_solid(from - Int3{0, 0, 1})) --from.z;
    return from;
}

std::optional<Int3> Habitat::find_near(Int3 near, MaterialId wanted, Random random) const {
    const auto cells = terrain_.leaf_at(near);
    const int first = random.below(leaf_cells);
    for (int count = 0; count < leaf_cells; ++count) {
        const int index = (first + count) % leaf_cells;
        if (cells[index] == wanted)
            return near - Layout::offset_in_leaf(Layout::index_in_leaf(near)) + Layout::offset_in_leaf(index);
    }
    return std::nullopt;
}

Fixed Habitat::ground_height(Vec3 place, int z) const {
    return terrain::top_height(ramps_, place.x, place.y, z - 1);
}

bool Habitat::is_clear(Int3 from, int top) const {
    for (; from.z < top; ++from.z) {
        if (is_solid(from)) return false;
    }
    return true;
}

std::optional<Int3> Habitat::step(const Species& species, Int3 from, int x, int y) const {
    // The same `step` bounds the way up and the way down, and both columns need room above the higher floor.
    for (Int3 to{x, y, from.z + species.step}; to.z >= from.z - species.step; --to.z) {
        if (!is_solid(to - Int3{0, 0, 1})) continue;
        const int top = std::max(from.z, to.z) + species.headroom;
        const bool can_rise = is_clear(from + Int3{0, 0, species.headroom}, top);
        return can_rise && is_clear(to, top) ? std::optional(to) : std::nullopt;
    }
    return std::nullopt;
}

}  // namespace retick::animals
