#pragma once

#include <algorithm>
#include <array>

#include <cstdint>

#include "sim/engine/math/decimal.hpp"
#include "sim/engine/state/columns.hpp"

namespace retick::bodies {

/// A 32.32 fixed-point number. Rotations, inertia and the impulses of a stack at rest all need more than 16.16.
struct Real {
    static constexpr int fraction_bits = 32;
    static constexpr std::int64_t unit = std::int64_t{1} << fraction_bits;

    std::int64_t raw = 0;

    static constexpr Real whole(std::int64_t number) { return {number * unit}; }
    static constexpr Real ratio(std::int64_t above, std::int64_t below) {
        return {multiply_divide(above, unit, below)};
    }
    static constexpr Real of(Decimal number) { return {number.scaled(unit)}; }
    static constexpr Real of(Fixed number) { return {std::int64_t{number.raw} * Fixed::unit}; }
    /// From a product or a sum of products, rounded down.
    static constexpr Real narrow_down(Int128 wide) {
        // By halves, because a shift of all 128 bits becomes an instruction that is slow on AMD's processors.
        return {static_cast<std::int64_t>((static_cast<std::uint64_t>(wide >> 64) << (64 - fraction_bits)) +
                                          (static_cast<std::uint64_t>(wide) >> fraction_bits))};
    }
    /// It rounds to nearest; only an exact tie, of 2^-33, is not symmetric.
    static constexpr Real narrow(Int128 wide) { return narrow_down(wide + unit / 2); }

    constexpr std::int32_t floor() const { return static_cast<std::int32_t>(raw >> fraction_bits); }
    /// It stops at the ends of the range.
    constexpr Fixed fixed() const {
        return Fixed::from_raw(std::clamp<std::int64_t>(shift_rounded(raw, 16), -INT32_MAX, INT32_MAX));
    }
    constexpr Decimal decimal() const { return Decimal::ratio(raw, unit); }

    // Written out, because GCC 12 turns the comparisons that it derives from <=> into branches.
    friend constexpr bool operator==(Real a, Real b) { return a.raw == b.raw; }
    friend constexpr bool operator<(Real a, Real b) { return a.raw < b.raw; }
    friend constexpr bool operator>(Real a, Real b) { return a.raw > b.raw; }
    friend constexpr bool operator<=(Real a, Real b) { return a.raw <= b.raw; }
    friend constexpr bool operator>=(Real a, Real b) { return a.raw >= b.raw; }
    friend constexpr Real operator-(Real a) { return {-a.raw}; }
    friend constexpr Real operator+(Real a, Real b) { return {a.raw + b.raw}; }
    friend constexpr Real operator-(Real a, Real b) { return {a.raw - b.raw}; }
    friend constexpr Real operator*(Real a, Real b) { return narrow(Int128{a.raw} * b.raw); }
    friend constexpr Real operator*(Real a, std::int64_t b) { return {a.raw * b}; }
    friend constexpr Real operator/(Real a, std::int64_t b) { return {a.raw / b}; }
    constexpr Real& operator+=(Real other) { return *this = *this + other; }
    constexpr Real& operator-=(Real other) { return *this = *this - other; }
};

}  // namespace retick::bodies

/// A Real is one column that knows its fraction bits, as a Fixed is, so tools show and follow it as a number.
template <>
inline void retick::detail::append_columns<retick::bodies::Real>(std::vector<Column>& columns, const std::string& name,
                                                                 std::size_t offset) {
    columns.push_back(
        {name, sizeof(bodies::Real), true, bodies::Real::fraction_bits, static_cast<std::uint32_t>(offset)});
}

namespace retick::bodies {

inline constexpr Real zero{};
inline constexpr Real one = Real::whole(1);
/// Where quotients and capped products stop. Eight of them can still be added.
inline constexpr Real huge = Real::whole(1 << 27);

constexpr Int128 wide_product(Real a, Real b) {
    return Int128{a.raw} * b.raw;
}
constexpr Real capped(Int128 raw) {
    return {static_cast<std::int64_t>(std::clamp<Int128>(raw, -huge.raw, huge.raw))};
}
/// A product that may be too large to hold, such as a mass times a speed.
constexpr Real capped_product(Real a, Real b) {
    return capped(wide_product(a, b) / Real::unit);
}
/// It stops at ±huge, and anything over zero is zero.
constexpr Real operator/(Real a, Real b) {
    return b == zero ? zero : capped(Int128{a.raw} * Real::unit / b.raw);
}
constexpr Real abs(Real a) {
    return {a.raw < 0 ? -a.raw : a.raw};
}
/// `std::min` and `std::max` choose between references, which GCC 12 does with branches.
constexpr Real smaller(Real a, Real b) {
    return {a.raw < b.raw ? a.raw : b.raw};
}
constexpr Real larger(Real a, Real b) {
    return {a.raw > b.raw ? a.raw : b.raw};
}
constexpr Real within(Real a, Real limit) {
    return smaller(larger(a, -limit), limit);
}
/// `size`, negated if `sign` is negative.
constexpr Real signed_as(Real size, Real sign) {
    const std::int64_t mask = sign.raw >> 63;
    return {(size.raw ^ mask) - mask};
}
/// The root of a product or a sum of products, to 31 significant bits; 0 for a negative one.
Real wide_sqrt(Int128 wide);
inline Real sqrt(Real a) {
    return wide_sqrt(wide_product(a, one));
}

struct Vector {
    Real x;
    Real y;
    Real z;

    static constexpr std::array parts{&Vector::x, &Vector::y, &Vector::z};

    static constexpr Vector all(Real part) { return {part, part, part}; }
    static constexpr Vector of(Int3 cell) { return {Real::whole(cell.x), Real::whole(cell.y), Real::whole(cell.z)}; }
    static constexpr Vector of(Vec3 a) { return {Real::of(a.x), Real::of(a.y), Real::of(a.z)}; }
    static constexpr Vector centre_of(Int3 cell) { return of(cell) + all(one / 2); }
    static constexpr Vector centre_of(const Box& box) { return of(box.low) + of(box.size()) / 2; }
    static constexpr Vector along(int axis, Real size = one) {
        return {axis == 0 ? size : zero, axis == 1 ? size : zero, axis == 2 ? size : zero};
    }

    constexpr Real operator[](int axis) const { return this->*parts[axis]; }
    constexpr Real& operator[](int axis) { return this->*parts[axis]; }
    constexpr Int3 cell() const { return {x.floor(), y.floor(), z.floor()}; }
    constexpr Vec3 fixed() const { return {x.fixed(), y.fixed(), z.fixed()}; }

    friend constexpr bool operator==(const Vector&, const Vector&) = default;
    friend constexpr Vector operator-(const Vector& a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr Vector operator+(const Vector& a, const Vector& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vector operator-(const Vector& a, const Vector& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Vector operator*(const Vector& a, Real b) { return {a.x * b, a.y * b, a.z * b}; }
    friend constexpr Vector operator*(const Vector& a, std::int64_t b) { return {a.x * b, a.y * b, a.z * b}; }
    friend constexpr Vector operator/(const Vector& a, std::int64_t b) { return {a.x / b, a.y / b, a.z / b}; }
    friend constexpr Vector operator/(const Vector& a, Real b) { return {a.x / b, a.y / b, a.z / b}; }
    constexpr Vector& operator+=(const Vector& other) { return *this = *this + other; }
    constexpr Vector& operator-=(const Vector& other) { return *this = *this - other; }

    static void columns(Columns<Vector>& add) {
        add("x", &Vector::x);
        add("y", &Vector::y);
        add("z", &Vector::z);
    }
};

/// The parts of an Int3 by axis: `cell.*int3_parts[axis]`.
inline constexpr std::array int3_parts{&Int3::x, &Int3::y, &Int3::z};

constexpr Int128 wide_dot(const Vector& a, const Vector& b) {
    return wide_product(a.x, b.x) + wide_product(a.y, b.y) + wide_product(a.z, b.z);
}
constexpr Real dot(const Vector& a, const Vector& b) {
    return Real::narrow(wide_dot(a, b));
}
constexpr Vector cross(const Vector& a, const Vector& b) {
    return {Real::narrow(wide_product(a.y, b.z) - wide_product(a.z, b.y)),
            Real::narrow(wide_product(a.z, b.x) - wide_product(a.x, b.z)),
            Real::narrow(wide_product(a.x, b.y) - wide_product(a.y, b.x))};
}
constexpr Vector abs(const Vector& a) {
    return {abs(a.x), abs(a.y), abs(a.z)};
}
constexpr Vector within(const Vector& a, Real limit) {
    return {within(a.x, limit), within(a.y, limit), within(a.z, limit)};
}
constexpr Vector lowest(const Vector& a, const Vector& b) {
    return {smaller(a.x, b.x), smaller(a.y, b.y), smaller(a.z, b.z)};
}
constexpr Vector highest(const Vector& a, const Vector& b) {
    return {larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)};
}
/// A bound on the length that needs no root: at most √3 times too long.
constexpr Real rough_length(const Vector& a) {
    return abs(a.x) + abs(a.y) + abs(a.z);
}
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

/// Three rows.
struct Matrix {
    std::array<Vector, 3> rows;

    static constexpr Matrix identity() { return {{Vector::along(0), Vector::along(1), Vector::along(2)}}; }

    constexpr const Vector& operator[](int row) const { return rows[row]; }
    constexpr Vector& operator[](int row) { return rows[row]; }
    friend constexpr Vector operator*(const Matrix& m, const Vector& a) {
        return {dot(m[0], a), dot(m[1], a), dot(m[2], a)};
    }
};

constexpr Matrix transposed(const Matrix& m) {
    return {{{{m[0].x, m[1].x, m[2].x}, {m[0].y, m[1].y, m[2].y}, {m[0].z, m[1].z, m[2].z}}}};
}
constexpr Matrix abs(const Matrix& m) {
    return {{abs(m[0]), abs(m[1]), abs(m[2])}};
}
/// a × bᵀ.
constexpr Matrix times_transposed(const Matrix& a, const Matrix& b) {
    return {{b * a[0], b * a[1], b * a[2]}};
}
/// Of a symmetric matrix whose eigenvalues are positive, and within a factor of 2^16 of each other.
Matrix inverted(const Matrix& m);

/// A unit quaternion.
struct Rotation {
    Vector axis;
    Real scalar = one;

    /// About x, then y, then z, in degrees.
    static Rotation of_degrees(Decimal x, Decimal y, Decimal z);

    constexpr Rotation inverse() const { return {-axis, scalar}; }
    /// It takes a body's directions to the world's.
    Matrix matrix() const;
    /// After a further turn about a direction of the world, by its length in radians, which is below 1.
    Rotation turned(const Vector& angle) const;

    friend constexpr Rotation operator*(const Rotation& a, const Rotation& b) {
        return {b.axis * a.scalar + a.axis * b.scalar + cross(a.axis, b.axis),
                a.scalar * b.scalar - dot(a.axis, b.axis)};
    }

    static void columns(Columns<Rotation>& add) {
        add("", &Rotation::axis);
        add("w", &Rotation::scalar);
    }
};

}  // namespace retick::bodies
