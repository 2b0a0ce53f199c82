#pragma once

#include <cmath>
#include <cstdint>

#include "sim/engine/math/box.hpp"
#include "sim/engine/math/decimal.hpp"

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
struct Point {
    double x = 0;
    double y = 0;
    double z = 0;

    static Point corner_of(Int3 voxel) { return {1.0 * voxel.x, 1.0 * voxel.y, 1.0 * voxel.z}; }
    static Point centre_of(const Box& box) { return (corner_of(box.low) + corner_of(box.high + Int3{1, 1, 1})) * 0.5; }

    double length() const { return std::hypot(x, y, z); }
    /// The voxel of a box that is nearest to it.
    Int3 voxel_in(const Box& box) const {
        const auto part = [](double value, double low, double high) {
            return static_cast<std::int32_t>(std::floor(std::clamp(value, low, high)));
        };
        return {part(x, box.low.x, box.high.x), part(y, box.low.y, box.high.y), part(z, box.low.z, box.high.z)};
    }

    friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Point operator*(Point a, double b) { return {a.x * b, a.y * b, a.z * b}; }
    friend double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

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
