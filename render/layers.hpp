#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "render/image.hpp"
#include "sim/engine/math/vec3.hpp"

namespace retick {

/// The first surface at a pixel's centre, through glass, mist and flames.
struct SurfacePoint {
    enum class Kind : std::uint8_t { sky, terrain, instance, floor, water };

    Kind kind = Kind::sky;
    std::uint8_t material = 0;
    /// Below 2^24, so that a float holds it. It is the kind's number, or for an instance a larger one that stays with
    /// it from tick to tick.
    std::uint32_t id = 0;
    Fixed depth;  ///< Along the ray, in voxels.
    Vec3 normal;  ///< In the world. It is zero for the sky, and water counts as level.
    /// The way moved in the frame during the last tick, to the right and down, in 16ths of a pixel: within 2048 of 0.
    int motion_x = 0;
    int motion_y = 0;
};

/// An image of data about what each pixel's centre sees. docs/renderer.md gives the encodings.
struct Layer {
    std::string_view name;  ///< depth, normal, material or motion
    Image image;
};

/// Encodes a frame's surfaces, which come in rows from the top.
std::vector<Layer> layers_of(std::span<const SurfacePoint> surfaces, int width);

}  // namespace retick
