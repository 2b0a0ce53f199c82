#pragma once

#include <array>
#include <cstdint>

namespace retick::mesh {

/// On the grid that a mesh is scaled to, from 0 to 2^20, so that a product of three fits 64 bits.
using Point = std::array<std::int64_t, 3>;
/// Of the grid's coordinates, to a voxel.
inline constexpr std::int64_t steps = 256;

template <class T>
std::array<T, 3> minus(const std::array<T, 3>& a, const std::array<T, 3>& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

template <class T>
std::array<T, 3> cross(const std::array<T, 3>& a, const std::array<T, 3>& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <class T>
T dot(const std::array<T, 3>& a, const std::array<T, 3>& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// Points to the side from which the corners run anticlockwise, and is as long as twice the triangle's area.
template <class T>
std::array<T, 3> normal_of(const std::array<T, 3>& a, const std::array<T, 3>& b, const std::array<T, 3>& c) {
    return cross(minus(b, a), minus(c, a));
}

}  // namespace retick::mesh
