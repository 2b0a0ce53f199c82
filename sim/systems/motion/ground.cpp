#include "sim/systems/motion/ground.hpp"

namespace retick::motion {

bool Ground::is_within_walls(const Extent& extent) const {
    return extent.low.x.raw >= 0 && extent.low.y.raw >= 0 && extent.high.x <= Fixed::whole(size_.x) &&
           extent.high.y <= Fixed::whole(size_.y);
}

Vec3 Ground::within_walls(Vec3 position, Vec3 size) const {
    const auto within = [](Fixed middle, Fixed side, int room) {
        return std::max(side / 2, std::min(middle, Fixed::whole(room) - side / 2));
    };
    return {within(position.x, size.x, size_.x), within(position.y, size.y, size_.y), position.z};
}

std::optional<Fixed> Ground::top_of(Int3 voxel, const Extent& footprint) const {
    if (!materials_->is_solid(material_.at(voxel))) return std::nullopt;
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

std::optional<Fixed> Ground::top_of_layer(const Extent& footprint, int z) const {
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

std::optional<Fixed> Ground::highest_top(const Extent& extent) const {
    const Box cells = extent.cells();
    for (int z = std::min(cells.high.z, size_.z - 1); z >= std::max(cells.low.z, 0); --z) {
        if (const std::optional<Fixed> top = top_of_layer(extent, z)) return top;
    }
    return cells.low.z < 0 ? std::optional(Fixed{}) : std::nullopt;
}

std::optional<Fixed> Ground::lowest_bottom(const Extent& extent) const {
    const Box cells = extent.cells();
    for (int z = std::max(cells.low.z, 0); z <= std::min(cells.high.z, size_.z - 1); ++z) {
        if (top_of_layer(extent, z)) return Fixed::whole(z);
    }
    return std::nullopt;
}

Fixed Ground::clear_height(Extent extent) const {
    for (auto top = highest_top(extent); top && *top > extent.low.z; top = highest_top(extent))
        extent = extent.moved({{}, {}, *top - extent.low.z});
    return extent.low.z;
}

}  // namespace retick::motion
