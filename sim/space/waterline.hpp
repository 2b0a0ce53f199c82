#pragma once

#include <optional>

#include "sim/engine/math/real_vector.hpp"
#include "sim/space/aabb.hpp"
#include "sim/space/media.hpp"

namespace retick::space {

/// The plane that the water's surface would have where a thing is, were the thing not there. Lengths are in voxels.
///
/// It is fitted to the water on the thing's four sides. The thing's own columns would not do: it lifts the water there
/// by displacing it, or keeps it out as a dam does.
struct Waterline {
    /// Nothing if no water reaches the box.
    static std::optional<Waterline> around(const WaterMedium& water, const Box& world, const Aabb& bounds);

    /// How far a point lies under the plane; negative above it.
    precise::Real depth_of(const precise::Vector& point) const {
        return middle.z - point.z + dot(slope, point - middle);
    }

    /// The point of the plane over the middle of the box.
    precise::Vector middle;
    /// How far it rises for a voxel east and north. Its z is zero.
    precise::Vector slope;
    /// The water's mean velocity, in voxels a tick.
    precise::Vector current;
};

}  // namespace retick::space
