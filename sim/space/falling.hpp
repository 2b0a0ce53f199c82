#pragma once

#include <algorithm>
#include <optional>

#include "sim/space/ground.hpp"

// The flight of small things that push nothing: rubble, debris, drops, cinders. See Heap for where they come to lie.

namespace retick::space {

/// How finely one flight is stepped.
template <class Scalar>
struct FlightPlan {
    /// How long it lasts, in the velocity's unit of time.
    int duration = 1;
    /// It is cut into this many, at least 1, so that nothing is passed through.
    int strides = 1;
    /// No stride goes further along an axis, in voxels.
    Scalar stride_max;
    /// It stops within about this of an obstacle, in voxels.
    Scalar gap_max;
};

/// Moves a thing in strides, one axis at a time, and says whether its flight was ended.
///
/// `obstacle_at(axis, step)` gives what a step from the present position would meet, as anything that is false for
/// nothing. `strike(axis, step, obstacle)` runs once the thing is up against it: it changes the velocity as it likes,
/// and returns true to end the flight.
template <class Scalar, class ObstacleAt, class Strike>
bool fly(BasicVec3<Scalar>& position, const BasicVec3<Scalar>& velocity, const FlightPlan<Scalar>& plan,
         ObstacleAt&& obstacle_at, Strike&& strike) {
    for (int stride = 0; stride < plan.strides; ++stride) {
        for (int axis = 0; axis < 3; ++axis) {
            const Scalar step =
                std::clamp(velocity[axis] * plan.duration / plan.strides, -plan.stride_max, plan.stride_max);
            if (step == Scalar{}) continue;
            const auto obstacle = obstacle_at(axis, step);
            if (!obstacle) {
                position[axis] += step;
                continue;
            }
            Scalar free{};
            for (Scalar part = step / 2; abs(part) > plan.gap_max; part = part / 2) {
                if (!obstacle_at(axis, free + part)) free += part;
            }
            position[axis] += free;
            if (strike(axis, step, obstacle)) return true;
        }
    }
    return false;
}

/// Nothing falls faster along an axis, in voxels a tick. It bounds the work of a step.
inline constexpr Fixed fall_speed_max = Fixed::whole(32);

/// The speed that gravity adds in a tick, in voxels a tick.
Fixed gravity_per_tick(const World& world);

/// Lets a point fall for one tick, and says whether it has landed; it then lies still, within 1/64 voxel of the ground.
/// Walls and roofs only stop it along their axis. Both speeds are in voxels a tick.
bool fall(const Ground& ground, Vec3& position, Vec3& velocity, Fixed gravity);

}  // namespace retick::space
