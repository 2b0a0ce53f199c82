#pragma once

#include "sim/engine/math/random.hpp"
#include "sim/engine/math/vec3.hpp"

namespace retick {

/// Gradient noise: smooth, from -1 to 1, with features about one unit wide and 0 at whole coordinates. `random` picks
/// the pattern.
Fixed gradient_noise(Random random, Fixed x, Fixed y);
Fixed gradient_noise(Random random, Vec3 at);

/// The layers of `fractal_noise`.
struct NoiseOctaves {
    /// From 1 to 12. Each is twice as fine as the last.
    int count = 4;
    /// The weight of each beside the last, from 0 to 1.
    Fixed persistence = Fixed::ratio(1, 2);
};

/// The weighted mean of layers of noise, so also from -1 to 1. Each layer has its own pattern and offset.
Fixed fractal_noise(Random random, Fixed x, Fixed y, NoiseOctaves octaves);
Fixed fractal_noise(Random random, Vec3 at, NoiseOctaves octaves);

}  // namespace retick
