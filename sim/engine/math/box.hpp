#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace retick {

/// A cell of a grid, or a size in cells: x east, y north, z up.
struct Int3 {
    /// East, in cells.
    std::int32_t x = 0;
    /// North, in cells.
    std::int32_t y = 0;
    /// Up, in cells.
    std::int32_t z = 0;

    friend constexpr auto operator<=>(const Int3&, const Int3&) = default;
    friend constexpr Int3 operator+(Int3 a, Int3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Int3 operator-(Int3 a, Int3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Int3 operator*(Int3 a, std::int32_t b) { return {a.x * b, a.y * b, a.z * b}; }
};

/// The smaller of the two on each axis.
constexpr Int3 lowest(Int3 a, Int3 b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

/// The larger of the two on each axis.
constexpr Int3 highest(Int3 a, Int3 b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

/// The cells from `low` to `high`, both included. It is empty when `high` is below `low` on any axis.
struct Box {
    /// Its first cell.
    Int3 low;
    /// Its last cell. By default the box is empty.
    Int3 high{-1, -1, -1};

    /// So many cells along each axis, from the origin.
    static constexpr Box of_size(Int3 size) { return {{}, size - Int3{1, 1, 1}}; }
    /// With these two cells as opposite corners, in either order.
    static constexpr Box between(Int3 a, Int3 b) { return {lowest(a, b), highest(a, b)}; }

    /// Whether it holds no cell.
    constexpr bool empty() const { return high.x < low.x || high.y < low.y || high.z < low.z; }
    /// In cells along each axis.
    constexpr Int3 size() const { return high - low + Int3{1, 1, 1}; }
    /// In cells; 0 if it is empty.
    constexpr std::int64_t volume() const { return empty() ? 0 : std::int64_t{size().x} * size().y * size().z; }
    /// Whether it holds a cell, or both corners of another box.
    constexpr bool contains(Int3 at) const {
        return at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z && at.z <= high.z;
    }
    constexpr bool contains(const Box& other) const { return contains(other.low) && contains(other.high); }
    /// The cells that both hold, which may be none.
    constexpr Box clipped(const Box& other) const { return {highest(low, other.low), lowest(high, other.high)}; }
    /// The smallest box that holds both.
    constexpr Box joined(const Box& other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        return {lowest(low, other.low), highest(high, other.high)};
    }
    /// Larger by so many cells on every side; smaller for a negative number.
    constexpr Box grown(std::int32_t by) const { return {low - Int3{by, by, by}, high + Int3{by, by, by}}; }

    /// Calls `visit(Int3)` for each cell, z fastest and x slowest, which is the order of a leaf in memory.
    template <class Visit>
    constexpr void for_each(Visit&& visit) const {
        for (std::int32_t x = low.x; x <= high.x; ++x) {
            for (std::int32_t y = low.y; y <= high.y; ++y) {
                for (std::int32_t z = low.z; z <= high.z; ++z) visit(Int3{x, y, z});
            }
        }
    }

    friend constexpr bool operator==(const Box&, const Box&) = default;
};

}  // namespace retick
