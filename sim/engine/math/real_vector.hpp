#pragma once

#include "sim/engine/math/real.hpp"
#include "sim/engine/math/vec3.hpp"

namespace retick::precise {

/// A position or direction in 32.32. A sum of products is rounded once, at its end.
using Vector = BasicVec3<Real>;

/// The exact dot product, with 64 fraction bits.
constexpr Int128 wide_dot(const Vector& a, const Vector& b) {
    return wide_product(a.x, b.x) + wide_product(a.y, b.y) + wide_product(a.z, b.z);
}
/// The dot product, which is within ±2^31.
constexpr Real dot(const Vector& a, const Vector& b) {
    return Real::narrow(wide_dot(a, b));
}
/// The cross product, by the right hand.
constexpr Vector cross(const Vector& a, const Vector& b) {
    return {Real::narrow(wide_product(a.y, b.z) - wide_product(a.z, b.y)),
            Real::narrow(wide_product(a.z, b.x) - wide_product(a.x, b.z)),
            Real::narrow(wide_product(a.x, b.y) - wide_product(a.y, b.x))};
}
/// Each part without its sign.
constexpr Vector abs(const Vector& a) {
    return {abs(a.x), abs(a.y), abs(a.z)};
}
/// Each part held between -limit and limit.
constexpr Vector within(const Vector& a, Real limit) {
    return {within(a.x, limit), within(a.y, limit), within(a.z, limit)};
}
/// The smaller of the two on each axis.
constexpr Vector lowest(const Vector& a, const Vector& b) {
    return {smaller(a.x, b.x), smaller(a.y, b.y), smaller(a.z, b.z)};
}
/// The larger of the two on each axis.
constexpr Vector highest(const Vector& a, const Vector& b) {
    return {larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)};
}
/// A bound on the length that needs no root: at most √3 times too long.
constexpr Real rough_length(const Vector& a) {
    return abs(a.x) + abs(a.y) + abs(a.z);
}
/// To 31 significant bits.
inline Real length(const Vector& a) {
    return wide_sqrt(wide_dot(a, a));
}
/// Zero stays zero.
inline Vector normalised(const Vector& a) {
    return a / length(a);
}
/// The same direction, and no longer than `limit`.
inline Vector limited(const Vector& a, Real limit) {
    return wide_dot(a, a) <= wide_product(limit, limit) ? a : normalised(a) * limit;
}
/// A unit vector at right angles to a unit vector. For one with no y it has no y either.
Vector perpendicular(const Vector& direction);

}  // namespace retick::precise
