#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/engine/math/vec3.hpp"

namespace retick::space {

/// The least length that is not zero: 1/65536 voxel.
inline constexpr Fixed smallest_step = Fixed::from_raw(1);

/// An axis-aligned box: the space from `low` up to, but not including, `high`. Two that only touch do not overlap.
struct Aabb {
    /// The corner to the west, south and below, in voxels.
    Vec3 low;
    /// The opposite corner, in voxels.
    Vec3 high;

    /// The box of a size whose underside has its middle at `position`.
    static constexpr Aabb standing(Vec3 position, Vec3 size) {
        const Vec3 low = position - Vec3{size.x / 2, size.y / 2, {}};
        return {low, low + size};
    }
    /// The box that reaches `half` to each side of its middle.
    static constexpr Aabb around(Vec3 middle, Vec3 half) { return {middle - half, middle + half}; }
    /// The space that some voxels fill.
    static constexpr Aabb of(const Box& voxels) {
        return {Vec3::corner_of(voxels.low), Vec3::corner_of(voxels.high + Int3{1, 1, 1})};
    }
    /// The space that one voxel fills.
    static constexpr Aabb of_voxel(Int3 voxel) { return of({voxel, voxel}); }

    /// In voxels.
    constexpr Vec3 size() const { return high - low; }
    /// In voxels.
    constexpr Vec3 middle() const { return low + size() / 2; }
    /// The same box, shifted by so many voxels.
    constexpr Aabb moved(Vec3 by) const { return {low + by, high + by}; }
    /// Larger by so many voxels on every side.
    constexpr Aabb grown(Fixed by) const { return {low - Vec3{by, by, by}, high + Vec3{by, by, by}}; }
    /// The smallest box that holds both.
    constexpr Aabb joined(const Aabb& other) const {
        return {{std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)},
                {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)}};
    }
    /// The same footprint between two other heights.
    constexpr Aabb between(Fixed bottom, Fixed top) const { return {{low.x, low.y, bottom}, {high.x, high.y, top}}; }
    /// The voxels that it reaches into.
    constexpr Box cells() const {
        return {low.cell(), (high - Vec3{smallest_step, smallest_step, smallest_step}).cell()};
    }
    /// The point of the box, or of its surface, that is nearest to another.
    constexpr Vec3 nearest_to(Vec3 point) const {
        return {std::clamp(point.x, low.x, high.x), std::clamp(point.y, low.y, high.y),
                std::clamp(point.z, low.z, high.z)};
    }

    /// The area that two footprints have in common, in 2^-32 of a voxel's face.
    constexpr std::int64_t common_area(const Aabb& other) const {
        const auto common = [&](Fixed Vec3::*axis) -> std::int64_t {
            return std::max(0, (std::min(high.*axis, other.high.*axis) - std::max(low.*axis, other.low.*axis)).raw);
        };
        return common(&Vec3::x) * common(&Vec3::y);
    }
    /// Whether the two have some volume in common.
    constexpr bool overlaps(const Aabb& other) const {
        return low.z < other.high.z && other.low.z < high.z && common_area(other) > 0;
    }
    /// Whether a point lies within it. One on a high face does not.
    constexpr bool contains(Vec3 point) const {
        return point.x >= low.x && point.x < high.x && point.y >= low.y && point.y < high.y && point.z >= low.z &&
               point.z < high.z;
    }

    /// Whether both corners are the same.
    friend constexpr bool operator==(const Aabb&, const Aabb&) = default;
};

}  // namespace retick::space
