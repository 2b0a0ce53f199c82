#pragma once

#include "sim/space/aabb.hpp"

namespace retick::space {

/// Where a thing is and which way it faces. The three axes have length 1 and are at right angles.
struct Pose {
    /// In voxels.
    Vec3 origin;
    /// Its forward direction; east by default.
    Vec3 x{Fixed::whole(1), {}, {}};
    /// Its left; north by default.
    Vec3 y{{}, Fixed::whole(1), {}};
    /// Its up.
    Vec3 z{{}, {}, Fixed::whole(1)};

    /// A direction along its own axes, as the world sees it.
    constexpr Vec3 direction(Vec3 local) const { return x * local.x + y * local.y + z * local.z; }
    /// A point that is given in voxels along its own axes, as the world sees it.
    constexpr Vec3 point(Vec3 local) const { return origin + direction(local); }
    /// The inverse of `point`.
    constexpr Vec3 local(Vec3 world) const {
        const Vec3 offset = world - origin;
        return {dot(offset, x), dot(offset, y), dot(offset, z)};
    }
    /// The world's box around one that is given along its own axes.
    Aabb bounds_of(const Aabb& local) const;

    /// The same axes at another place.
    constexpr Pose at(Vec3 place) const { return {place, x, y, z}; }
    /// Turns left, then raises the front, then raises the left side. Angles are in turns.
    Pose turned(Fixed yaw, Fixed pitch = {}, Fixed roll = {}) const;
};

}  // namespace retick::space
