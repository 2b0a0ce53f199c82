#include "sim/systems/animals/habitat.hpp"

#include <algorithm>
#include <cstdint>

namespace retick::animals {

Habitat::Habitat(const View& view)
    : ground_(view),
      materials_(&view.shared<Materials>()),
      things_(space::Occupants::obstacles_to(view, creatures)),
      has_things_(things_.has_solids()),
      fluids_(view),
      terrain_(view.read(terrain::material)),
      media_(view) {
    view.read(plants::trees).for_each([&](RowId /*id*/, const plants::Tree& tree) {
        if (tree.is_standing()) trees_.push_back(tree);
    });
}

std::vector<const space::Occupant*> Habitat::things_in(Int3 from, int top) const {
    const Obstacles obstacles = obstacles_in({from, {from.x, from.y, top}});
    std::vector<const space::Occupant*> things;
    for (; from.z < top; ++from.z) {
        const space::Occupant* thing = obstacles.thing_in(from);
        if (thing != nullptr && std::ranges::count(things, thing) == 0) things.push_back(thing);
    }
    return things;
}

bool Habitat::is_clear_but_for(std::span<const space::Occupant* const> things, Int3 from, int top) const {
    const auto is_excepted = [&](const space::Occupant* thing) { return std::ranges::count(things, thing) > 0; };
    return ground_.is_clear(from, top) && std::ranges::all_of(things_in(from, top), is_excepted);
}

Int3 Habitat::floor_below(Int3 from, space::VoxelFilter which) const {
    const Int3 floor = ground_.floor_below(from, which);
    if (!has_things_ || from.z <= floor.z) return floor;
    from.z = std::min(from.z, space::height_max.floor());
    const Obstacles obstacles = obstacles_in({floor, from});
    while (obstacles.has_things() && from.z > floor.z && obstacles.thing_in(from - Int3{0, 0, 1}) == nullptr) --from.z;
    return obstacles.has_things() ? from : floor;
}

Fixed Habitat::depth_at(Int3 cell) const {
    return {pool(cell).between(cell.z * Fixed::unit, INT32_MAX)};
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
    const Obstacles obstacles = obstacles_in(
        Box::between(from - Int3{0, 0, species.step + 1}, {x, y, from.z + species.step + species.headroom}));
    // The same `step` bounds the way up and the way down, and both columns need room above the higher floor.
    for (Int3 to{x, y, from.z + species.step}; to.z >= from.z - species.step; --to.z) {
        if (!obstacles.blocks(to - Int3{0, 0, 1})) continue;
        const int top = std::max(from.z, to.z) + species.headroom;
        const bool can_rise = obstacles.is_clear(from + Int3{0, 0, species.headroom}, top);
        return can_rise && obstacles.is_clear(to, top) ? std::optional(to) : std::nullopt;
    }
    return std::nullopt;
}

std::optional<Int3> Habitat::paddle(const Species& species, Int3 from, int x, int y) const {
    const space::Pool water = pool(from);
    const int surface = Fixed{water.surface}.round();
    if (water.depth() <= species.wade.raw || from.z > surface + species.step) return step(species, from, x, y);
    const Int3 floor = floor_below({x, y, surface + species.step});
    // It swims with its back at the surface.
    const Int3 to{x, y, std::max(floor.z, std::min(from.z, surface - species.headroom / 2))};
    const int top = to.z + species.headroom;
    return is_clear(to, top) && is_clear(from, top) ? std::optional(to) : std::nullopt;
}

}  // namespace retick::animals
