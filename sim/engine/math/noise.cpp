#include "sim/engine/math/noise.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include "sim/engine/math/one.hpp"

namespace retick {
namespace {

/// 16.16 with 64 bits, as fine octaves leave the range of Fixed.
template <std::size_t Axes>
using Point = std::array<std::int64_t, Axes>;

/// 6t⁵ - 15t⁴ + 10t³, whose slope and curvature are 0 at both ends, so that cells join without a crease.
inline Fixed fade(Fixed t) {
    return t * t * t * (t * (t * 6 - Fixed::whole(15)) + Fixed::whole(10));
}

/// The height at `offset` of a random plane through a corner. Each part of its gradient is from -1 to 1.
template <std::size_t Axes>
inline Fixed plane(std::uint64_t bits, const std::array<Fixed, Axes>& offset) {
    constexpr int part_bits = 16;
    std::int64_t sum = 0;
#pragma GCC unroll 8
    for (const Fixed part : offset) {
        sum += std::int64_t{static_cast<std::int16_t>(bits)} * part.raw;
        bits >>= part_bits;
    }
    return Fixed::from_raw(shift_rounded(sum, part_bits - 1));
}

template <std::size_t Axes>
Fixed lattice_noise(Random random, const Point<Axes>& point) {
    // Odd numbers with no pattern in common, which spread the corners over 64 bits before they are mixed.
    constexpr std::array<std::uint64_t, 3> strides{0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9};
    std::array<Fixed, Axes> inside;
    std::uint64_t cell = random.bits();
#pragma GCC unroll 8
    for (std::size_t axis = 0; axis < Axes; ++axis) {
        inside[axis] = Fixed::from_raw(point[axis] & (Fixed::unit - 1));
        cell += static_cast<std::uint64_t>(point[axis] >> Fixed::fraction_bits) * strides[axis];
    }
    // Bit `axis` of a corner's number says on which side of the cell it lies.
    std::array<Fixed, std::size_t{1} << Axes> heights;
#pragma GCC unroll 8
    for (std::size_t corner = 0; corner < heights.size(); ++corner) {
        std::array<Fixed, Axes> offset = inside;
        std::uint64_t key = cell;
#pragma GCC unroll 8
        for (std::size_t axis = 0; axis < Axes; ++axis) {
            if ((corner >> axis & 1) == 0) continue;
            offset[axis] -= one;
            key += strides[axis];
        }
        heights[corner] = plane(mix(key), offset);
    }
#pragma GCC unroll 8
    for (std::size_t axis = 0; axis < Axes; ++axis) {
        const Fixed share = fade(inside[axis]);
        const std::size_t pairs = heights.size() >> (axis + 1);
#pragma GCC unroll 8
        for (std::size_t pair = 0; pair < pairs; ++pair) {
            heights[pair] = lerp(heights[2 * pair], heights[2 * pair + 1], share);
        }
    }
    // In 3D the rarest gradients could reach 3/2.
    return std::clamp(heights[0], -one, one);
}

template <std::size_t Axes>
Fixed layered_noise(Random random, Point<Axes> point, NoiseOctaves octaves) {
    std::int64_t sum = 0;
    std::int64_t weights = 0;
    Fixed weight = one;
    for (int octave = 0; octave < octaves.count; ++octave) {
        const Random layer = random.with(octave);
        // Without an offset, all layers would be 0 at the same points.
        Point<Axes> moved = point;
        for (std::size_t axis = 0; axis < Axes; ++axis) {
            moved[axis] += static_cast<std::uint16_t>(layer.bits() >> (axis * Fixed::fraction_bits));
            point[axis] *= 2;
        }
        sum += std::int64_t{lattice_noise(layer, moved).raw} * weight.raw;
        weights += weight.raw;
        weight *= octaves.persistence;
    }
    return Fixed::from_raw(divide_rounded(sum, std::max<std::int64_t>(weights, 1)));
}

}  // namespace

Fixed gradient_noise(Random random, Fixed x, Fixed y) {
    return lattice_noise<2>(random, {x.raw, y.raw});
}

Fixed gradient_noise(Random random, Vec3 at) {
    return lattice_noise<3>(random, {at.x.raw, at.y.raw, at.z.raw});
}

Fixed fractal_noise(Random random, Fixed x, Fixed y, NoiseOctaves octaves) {
    return layered_noise<2>(random, {x.raw, y.raw}, octaves);
}

Fixed fractal_noise(Random random, Vec3 at, NoiseOctaves octaves) {
    return layered_noise<3>(random, {at.x.raw, at.y.raw, at.z.raw}, octaves);
}

}  // namespace retick
