#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "sim/systems/bodies/touch.hpp"

namespace retick::bodies {

/// x and y run along the face that it is cut to, and z is the height above it.
struct Polygon {
    Vector* corners = nullptr;
    Vector* spare = nullptr;
    int count = 0;

    void add(const Vector& corner) {
        if (count < int{std::tuple_size_v<Outline>}) corners[count++] = corner;
    }
    /// Empties it. The corners that it had stay valid until the next call.
    std::span<const Vector> take() {
        std::swap(corners, spare);
        return {spare, static_cast<std::size_t>(std::exchange(count, 0))};
    }
};

/// Keeps the part where `outside(corner)` is not positive.
template <class Outside>
void cut(Polygon& polygon, Outside outside) {
    bool is_cut = false;
    for (int index = 0; index < polygon.count; ++index) is_cut |= outside(polygon.corners[index]) > zero;
    if (!is_cut) return;
    const std::span<const Vector> whole = polygon.take();
    const Vector* from = &whole.back();
    for (const Vector& to : whole) {
        const Real before = outside(*from);
        const Real after = outside(to);
        if ((before > zero) != (after > zero)) polygon.add(*from + (to - *from) * (before / (before - after)));
        if (after <= zero) polygon.add(to);
        from = &to;
    }
}

/// Keeps the deepest corner, the one furthest from it, and the furthest on each side of the line between them.
inline void keep_four(Polygon& polygon) {
    if (polygon.count <= contact_points_max) return;
    const std::span<const Vector> whole = polygon.take();
    const auto best = [&](const auto& score) { return *std::ranges::max_element(whole, {}, score); };
    const Vector first = best([](const Vector& corner) { return -corner.z; });
    const Vector second = best([&](const Vector& corner) { return wide_dot(corner - first, corner - first); });
    const auto area = [&](const Vector& corner) {
        return wide_product(second.x - first.x, corner.y - first.y) -
               wide_product(second.y - first.y, corner.x - first.x);
    };
    const Vector left = best(area);
    const Vector right = best([&](const Vector& corner) { return -area(corner); });
    polygon.add(first);
    if (area(left) != 0) polygon.add(left);
    polygon.add(second);
    if (area(right) != 0) polygon.add(right);
}

}  // namespace retick::bodies
