#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/decimal.hpp"
#include "sim/engine/math/vec3.hpp"

// Floating point is safe in the viewer: whatever it aims at is rounded into a command, and the command is recorded.

namespace retick::viewer {

/// A place or a step in the picture, from its top left corner.
struct Pixel {
    double x = 0;
    double y = 0;

    double length() const { return std::hypot(x, y); }

    friend bool operator==(const Pixel&, const Pixel&) = default;
    friend Pixel operator+(Pixel a, Pixel b) { return {a.x + b.x, a.y + b.y}; }
    friend Pixel operator-(Pixel a, Pixel b) { return {a.x - b.x, a.y - b.y}; }
    friend Pixel operator*(Pixel a, double b) { return {a.x * b, a.y * b}; }
};

/// A place or a direction in the world, in voxels.
using Point = BasicVec3<double>;

inline double length(Point point) {
    return std::hypot(point.x, point.y, point.z);
}

inline Point point_of(Vec3 vector) {
    return Point{1.0 * vector.x.raw, 1.0 * vector.y.raw, 1.0 * vector.z.raw} / double{Fixed::unit};
}

/// It lies within ±32,000.
inline Vec3 vec3_of(Point point) {
    const Point raw = point * double{Fixed::unit};
    return {Fixed::from_raw(std::llround(raw.x)), Fixed::from_raw(std::llround(raw.y)),
            Fixed::from_raw(std::llround(raw.z))};
}

/// The voxel of a box that is nearest to a point.
inline Int3 voxel_in(const Box& box, Point point) {
    const auto part = [](double value, double low, double high) {
        return static_cast<std::int32_t>(std::floor(std::clamp(value, low, high)));
    };
    return {part(point.x, box.low.x, box.high.x), part(point.y, box.low.y, box.high.y),
            part(point.z, box.low.z, box.high.z)};
}

/// A line of sight. Its direction has any length but zero.
struct Ray {
    Point origin;
    Point direction;
};

/// To the nearest thousandth.
inline Decimal decimal_of(double number) {
    return Decimal::ratio(std::llround(number * 1000), 1000);
}

inline double double_of(Decimal number) {
    return static_cast<double>(number.billionths()) / Decimal::unit;
}

}  // namespace retick::viewer
