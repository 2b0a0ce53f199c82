#pragma once

#include <algorithm>

#include "sim/engine/math/one.hpp"
#include "sim/engine/math/vec3.hpp"
#include "sim/space/pose.hpp"

namespace retick::animals {

inline constexpr Fixed half = Fixed::ratio(1, 2);
inline constexpr Vec3 up{{}, {}, one};
inline constexpr int degrees_per_turn = 360;

constexpr Fixed percent(int count) {
    return Fixed::ratio(count, 100);
}

constexpr Fixed saturated(Fixed share) {
    return std::clamp(share, Fixed{}, one);
}

/// `part / whole` within 0 to 1, which cannot overflow.
constexpr Fixed share_of(Fixed part, Fixed whole) {
    if (part.raw <= 0) return {};
    return part >= whole ? one : part / whole;
}

/// From 0 to just under 1.
constexpr Fixed fraction(Fixed turns) {
    return {turns.raw & (Fixed::unit - 1)};
}

/// The same angle, from -1/2 to just under 1/2.
constexpr Fixed shortest(Fixed turns) {
    return fraction(turns + half) - half;
}

/// `from`, moved by at most `step` towards `to`.
constexpr Fixed approach(Fixed from, Fixed to, Fixed step) {
    return from + std::clamp(to - from, -step, step);
}

constexpr Vec3 level(Vec3 way) {
    return {way.x, way.y, {}};
}

constexpr Vec3 left_of(Vec3 way) {
    return {-way.y, way.x, {}};
}

inline Vec3 direction_of(Fixed heading) {
    return {cos(heading), sin(heading), {}};
}

inline Fixed heading_of(Vec3 way) {
    return atan2(way.y.raw, way.x.raw);
}

constexpr bool is_within(Vec3 way, Fixed reach) {
    return wide_dot(way, way) < std::int64_t{reach.raw} * reach.raw;
}

inline Vec3 at_most(Vec3 way, Fixed longest) {
    return is_within(way, longest) ? way : with_length(way, longest);
}

/// The middle of a voxel's floor.
constexpr Vec3 floor_of(Int3 cell) {
    return Vec3::corner_of(cell) + Vec3{half, half, {}};
}

}  // namespace retick::animals
