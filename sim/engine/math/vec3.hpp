#pragma once

#include <cstdint>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/fixed.hpp"
#include "sim/engine/math/functions.hpp"
#include "sim/engine/math/vector3.hpp"

namespace retick {

/// A position or direction in 16.16: x east, y north, z up.
using Vec3 = BasicVec3<Fixed>;

/// The exact dot product, with 32 fraction bits. Both vectors are shorter than 32768.
constexpr std::int64_t wide_dot(Vec3 a, Vec3 b) {
    return std::int64_t{a.x.raw} * b.x.raw + std::int64_t{a.y.raw} * b.y.raw + std::int64_t{a.z.raw} * b.z.raw;
}

/// The dot product, which is within ±32,768.
constexpr Fixed dot(Vec3 a, Vec3 b) {
    return Fixed::from_raw(shift_rounded(wide_dot(a, b), Fixed::fraction_bits));
}

/// The cross product, by the right hand. Each product of two parts is within ±32,768.
constexpr Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Rounded down. It is below 32,768.
inline Fixed length(Vec3 a) {
    return Fixed::from_raw(integer_sqrt(wide_dot(a, a)));
}

/// The same direction at another length; zero stays zero.
inline Vec3 with_length(Vec3 a, Fixed wanted) {
    const std::int64_t actual = length(a).raw;
    if (actual == 0) return {};
    const auto scaled = [&](Fixed part) {
        return Fixed::from_raw(divide_rounded(std::int64_t{part.raw} * wanted.raw, actual));
    };
    return {scaled(a.x), scaled(a.y), scaled(a.z)};
}

/// The same direction at length 1; zero stays zero.
inline Vec3 normalised(Vec3 a) {
    return with_length(a, Fixed::whole(1));
}

}  // namespace retick
