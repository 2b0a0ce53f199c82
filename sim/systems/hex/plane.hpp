#pragma once

#include <compare>
#include <cstdint>

#include "sim/engine/math/functions.hpp"
#include "sim/engine/math/rounding.hpp"
#include "sim/engine/state/columns.hpp"

namespace retick::hex {

/// A cell, a size or a vector on the plane. Lengths count 65,536 to the distance between a cell's opposite corners.
struct Int2 {
    constexpr Int2() = default;
    /// From x and y.
    constexpr Int2(std::int32_t first, std::int32_t second) : x(first), y(second) {}

    /// East; of a cell, its axial q.
    std::int32_t x = 0;
    /// North; of a cell, its axial r.
    std::int32_t y = 0;

    friend constexpr auto operator<=>(const Int2&, const Int2&) = default;
    friend constexpr Int2 operator+(Int2 a, Int2 b) { return {a.x + b.x, a.y + b.y}; }
    friend constexpr Int2 operator-(Int2 a, Int2 b) { return {a.x - b.x, a.y - b.y}; }

    static void columns(Columns<Int2>& add);
};

// The only steps that need more than 32 bits. Each back end has its own, with these exact results.

/// value * numerator / denominator, rounded to nearest with halves away from zero. The denominator is positive.
constexpr std::int32_t scaled(std::int32_t value, std::int32_t numerator, std::int32_t denominator) {
    return static_cast<std::int32_t>(divide_rounded<std::int64_t>(std::int64_t{value} * numerator, denominator));
}

constexpr Int2 scaled(Int2 vector, std::int32_t numerator, std::int32_t denominator) {
    return {scaled(vector.x, numerator, denominator), scaled(vector.y, numerator, denominator)};
}

/// Exact.
constexpr std::int64_t squared_length(Int2 vector) {
    return std::int64_t{vector.x} * vector.x + std::int64_t{vector.y} * vector.y;
}

/// Rounded down.
inline std::int32_t length_of(Int2 vector) {
    return static_cast<std::int32_t>(integer_sqrt(squared_length(vector)));
}

/// -1, 0 or 1, as `a` is shorter than `b`, as long, or longer.
constexpr int compare_lengths(Int2 a, Int2 b) {
    return static_cast<int>(squared_length(a) > squared_length(b)) -
           static_cast<int>(squared_length(a) < squared_length(b));
}

#include "sim/systems/hex/plane_inl.hpp"

/// The vector of length `one` at an angle from east.
inline Int2 direction_at(Fixed turns) {
    return {cos(turns).raw, sin(turns).raw};
}

}  // namespace retick::hex
