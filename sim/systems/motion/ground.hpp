#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "sim/space/materials.hpp"
#include "sim/space/ramp.hpp"

namespace retick::motion {

inline constexpr Fixed smallest_step = Fixed::from_raw(1);
/// The world has no lid, but nothing rises above this height.
inline constexpr Fixed height_max = Fixed::whole(4096);

/// The space from `low` up to, but not including, `high`, in voxels. Two that only touch do not overlap.
struct Extent {
    Vec3 low;
    Vec3 high;

    /// That of a box whose underside has its middle at `position`.
    static Extent standing(Vec3 position, Vec3 size) {
        const Vec3 low = position - Vec3{size.x / 2, size.y / 2, {}};
        return {low, low + size};
    }
    static Extent of_voxel(Int3 voxel) { return {Vec3::corner_of(voxel), Vec3::corner_of(voxel + Int3{1, 1, 1})}; }

    Extent moved(Vec3 by) const { return {low + by, high + by}; }
    /// The same footprint between two other heights.
    Extent between(Fixed bottom, Fixed top) const { return {{low.x, low.y, bottom}, {high.x, high.y, top}}; }
    Box cells() const { return {low.cell(), (high - Vec3{smallest_step, smallest_step, smallest_step}).cell()}; }

    /// The area that two footprints have in common, in 2^-32 of a voxel's face.
    std::int64_t common_area(const Extent& other) const {
        const auto common = [&](Fixed Vec3::*axis) -> std::int64_t {
            return std::max(0, (std::min(high.*axis, other.high.*axis) - std::max(low.*axis, other.low.*axis)).raw);
        };
        return common(&Vec3::x) * common(&Vec3::y);
    }
    bool overlaps(const Extent& other) const {
        return low.z < other.high.z && other.low.z < high.z && common_area(other) > 0;
    }
};

/// The solid terrain, with its ramps, as a box meets it.
class Ground {
public:
    explicit Ground(const View& view)
        : materials_(&view.shared<Materials>()),
          material_(view.read(terrain::material)),
          ramp_(view.read(terrain::ramp)),
          size_(view.world().size) {}

    /// Whether a footprint lies between the world's walls.
    bool is_within_walls(const Extent& extent) const;
    /// The nearest position at which a box does. The box is no wider than the world.
    Vec3 within_walls(Vec3 position, Vec3 size) const;

    /// The highest point of a voxel under a footprint; nothing if the voxel is not solid.
    std::optional<Fixed> top_of(Int3 voxel, const Extent& footprint) const;
    /// The highest such point of all the voxels that an extent reaches into. Bedrock counts.
    std::optional<Fixed> highest_top(const Extent& extent) const;
    /// The underside of the lowest solid voxel that it reaches into.
    std::optional<Fixed> lowest_bottom(const Extent& extent) const;
    /// The lowest height, from its own upwards, at which it is clear of the terrain.
    Fixed clear_height(Extent extent) const;

private:
    std::optional<Fixed> top_of_layer(const Extent& footprint, int z) const;

    const Materials* materials_;
    Grid3<MaterialId>::Reader material_;
    Grid3<terrain::Ramp>::Reader ramp_;
    Int3 size_;
};

}  // namespace retick::motion
