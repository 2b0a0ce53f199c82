#pragma once

#include "sim/engine/math/matrix.hpp"

namespace retick::precise {

/// A unit quaternion.
struct Rotation {
    /// The direction of the axis, times the sine of half the angle.
    Vector axis;
    /// The cosine of half the angle.
    Real scalar = one;

    /// About x, then y, then z, in degrees.
    static Rotation of_degrees(Decimal x, Decimal y, Decimal z);

    /// The rotation that undoes it.
    constexpr Rotation inverse() const { return {-axis, scalar}; }
    /// It takes a body's directions to the world's.
    Matrix matrix() const;
    /// After a further turn about a direction of the world, by its length in radians, which is below 1.
    Rotation turned(const Vector& angle) const;

    friend constexpr Rotation operator*(const Rotation& a, const Rotation& b) {
        return {b.axis * a.scalar + a.axis * b.scalar + cross(a.axis, b.axis),
                a.scalar * b.scalar - dot(a.axis, b.axis)};
    }

    /// Names its parts when it is stored in a field: see Columns.
    template <class Add>
    static void columns(Add& add) {
        add("", &Rotation::axis);
        add("w", &Rotation::scalar);
    }
};

}  // namespace retick::precise
