#pragma once

#include "sim/engine/math/vec3.hpp"
#include "sim/engine/schedule/world.hpp"

namespace retick::render {

/// Turns the metres and seconds of the state into a scene's voxels and ticks.
class MotionScale {
public:
    /// For a world's size of voxel.
    explicit MotionScale(const World& world) : voxels_per_metre_(world.voxels(1)) {}

    /// With 16 fraction bits, and wider than a Fixed.
    std::int64_t raw_voxels(Fixed metres) const {
        return multiply_shift(metres.raw, voxels_per_metre_.raw, Fixed::fraction_bits);
    }
    /// In voxels a tick.
    Fixed speed(Fixed metres_per_second) const {
        return Fixed::from_raw(raw_voxels(metres_per_second) / ticks_per_second);
    }
    /// In voxels a tick.
    Vec3 velocity(Vec3 metres_per_second) const {
        return {speed(metres_per_second.x), speed(metres_per_second.y), speed(metres_per_second.z)};
    }

private:
    Fixed voxels_per_metre_;
};

}  // namespace retick::render
