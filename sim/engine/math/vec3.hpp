#pragma once

#include <cstdint>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/fixed.hpp"
#include "sim/engine/math/functions.hpp"

namespace retick {

/// A position or direction in 16.16: x east, y north, z up.
struct Vec3 {
    Fixed x;
    Fixed y;
    Fixed z;

    static constexpr Vec3 corner_of(Int3 cell) {
        return {Fixed::whole(cell.x), Fixed::whole(cell.y), Fixed::whole(cell.z)};
    }
    static constexpr Vec3 centre_of(Int3 cell) {
        constexpr Fixed half = Fixed::ratio(1, 2);
        return corner_of(cell) + Vec3{half, half, half};
    }
    /// The cell that holds this position.
    constexpr Int3 cell() const { return {x.floor(), y.floor(), z.floor()}; }

    friend constexpr bool operator==(const Vec3&, const Vec3&) = default;
    friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Vec3 operator*(Vec3 a, Fixed b) { return {a.x * b, a.y * b, a.z * b}; }
    friend constexpr Vec3 operator*(Vec3 a, std::int32_t b) { return {a.x * b, a.y * b, a.z * b}; }
    friend constexpr Vec3 operator/(Vec3 a, Fixed b) { return {a.x / b, a.y / b, a.z / b}; }
    friend constexpr Vec3 operator/(Vec3 a, std::int32_t b) { return {a.x / b, a.y / b, a.z / b}; }
    constexpr Vec3& operator+=(Vec3 other) { return *this = *this + other; }
    constexpr Vec3& operator-=(Vec3 other) { return *this = *this - other; }
};

/// The exact dot product, with 32 fraction bits. Both vectors are shorter than 32768.
constexpr std::int64_t wide_dot(Vec3 a, Vec3 b) {
    return std::int64_t{a.x.raw} * b.x.raw + std::int64_t{a.y.raw} * b.y.raw + std::int64_t{a.z.raw} * b.z.raw;
}

constexpr Fixed dot(Vec3 a, Vec3 b) {
    return Fixed::from_raw(shift_rounded(wide_dot(a, b), Fixed::fraction_bits));
}

constexpr Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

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

inline Vec3 normalised(Vec3 a) {
    return with_length(a, Fixed::whole(1));
}

}  // namespace retick
