#include "sim/space/ground.hpp"

#include <algorithm>

namespace retick::space {

Ground::Ground(const View& view)
    : materials_(&view.shared<Materials>()),
      material_(view.read(terrain::material)),
      ramp_(view.read(terrain::ramp)),
      bounds_(view.world().bounds()) {}

bool Ground::is_clear(Int3 from, int top) const {
    for (; from.z < top; ++from.z) {
        if (blocks(from)) return false;
    }
    return true;
}

bool Ground::contains(Vec3 point) const {
    return blocks(point.cell()) && point.z < top_height(point, point.z.floor());
}

bool Ground::overlaps(const Aabb& box) const {
    return !is_within_walls(box) || highest_top(box) > box.low.z;
}

Int3 Ground::floor_below(Int3 from, VoxelFilter which) const {
    from.z = std::clamp(from.z, 0, bounds_.size().z);
    while (from.z > 0 && !holds(from - Int3{0, 0, 1}, which)) --from.z;
    return from;
}

Fixed Ground::height_below(Vec3 point) const {
    return top_height(point, floor_below(point.cell() + Int3{0, 0, 1}).z - 1);
}

bool Ground::is_within_walls(const Aabb& box) const {
    return box.low.x.raw >= 0 && box.low.y.raw >= 0 && box.high.x <= Fixed::whole(bounds_.size().x) &&
           box.high.y <= Fixed::whole(bounds_.size().y);
}

Vec3 Ground::within_walls(Vec3 position, Vec3 size) const {
    const auto within = [](Fixed middle, Fixed side, int room) {
        return std::max(side / 2, std::min(middle, Fixed::whole(room) - side / 2));
    };
    return {within(position.x, size.x, bounds_.size().x), within(position.y, size.y, bounds_.size().y), position.z};
}

std::optional<Fixed> Ground::top_of(Int3 voxel, const Aabb& footprint) const {
    if (!is_solid(voxel)) return std::nullopt;
    const terrain::Ramp shape = ramp_.at(voxel);
    if (shape == terrain::cube) return Fixed::whole(voxel.z + 1);
    const auto within = [](Fixed place, int cell) {
        return std::clamp(place - Fixed::whole(cell), Fixed{}, Fixed::whole(1));
    };
    Fixed height;
    for (const Fixed x : {footprint.low.x, footprint.high.x}) {
        for (const Fixed y : {footprint.low.y, footprint.high.y})
            height = std::max(height, terrain::ramp_height(shape, within(x, voxel.x), within(y, voxel.y)));
    }
    return Fixed::whole(voxel.z) + height;
}

std::optional<Fixed> Ground::top_of_layer(const Aabb& footprint, int z) const {
    const Box cells = footprint.cells();
    std::optional<Fixed> top;
    for (int x = cells.low.x; x <= cells.high.x; ++x) {
        for (int y = cells.low.y; y <= cells.high.y; ++y) {
            top = std::max(top, top_of({x, y, z}, footprint));
            if (top == Fixed::whole(z + 1)) return top;
        }
    }
    return top;
}

std::optional<Fixed> Ground::highest_top(const Aabb& box) const {
    const Box cells = box.cells();
    for (int z = std::min(cells.high.z, bounds_.high.z); z >= std::max(cells.low.z, 0); --z) {
        if (const std::optional<Fixed> top = top_of_layer(box, z)) return top;
    }
    return cells.low.z < 0 ? std::optional(Fixed{}) : std::nullopt;
}

std::optional<Fixed> Ground::lowest_bottom(const Aabb& box) const {
    const Box cells = box.cells();
    for (int z = std::max(cells.low.z, 0); z <= std::min(cells.high.z, bounds_.high.z); ++z) {
        if (top_of_layer(box, z)) return Fixed::whole(z);
    }
    return std::nullopt;
}

Fixed Ground::clear_height(Aabb box) const {
    for (auto top = highest_top(box); top && *top > box.low.z; top = highest_top(box))
        box = box.moved({{}, {}, *top - box.low.z});
    return box.low.z;
}

}  // namespace retick::space
