#pragma once

#include "render/camera.hpp"
#include "sim/engine/math/box.hpp"

namespace retick {

/// Directions have this many fraction bits: 16 would be coarser than a pixel through a long lens.
inline constexpr int direction_bits = 30;

/// The direction of `vector`, which has any scale and is not zero, with length 2^direction_bits.
Int3 unit_direction(std::int64_t x, std::int64_t y, std::int64_t z);

/// A camera's axes, as unit directions, and the tangent of half its vertical field of view.
struct Lens {
    /// `camera` is valid.
    explicit Lens(const Camera& camera);

    Int3 forward;
    Int3 right;
    Int3 up;
    std::int64_t half_height = 0;  ///< With direction_bits fraction bits.
};

}  // namespace retick
