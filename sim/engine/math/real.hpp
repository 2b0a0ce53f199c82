#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/engine/math/decimal.hpp"

// Names as short as `one` and `Vector` have a namespace of their own, so that they meet none of a user's.

namespace retick::precise {

/// A 32.32 fixed-point number, within ±2^31. Rotations, inertia and the impulses of a stack at rest all need more than
/// 16.16.
struct Real {
    /// Of `raw`.
    static constexpr int fraction_bits = 32;
    /// The raw value of 1.
    static constexpr std::int64_t unit = std::int64_t{1} << fraction_bits;

    /// The number, in steps of 2^-32.
    std::int64_t raw = 0;

    /// Within ±2^31.
    static constexpr Real whole(std::int64_t number) { return {number * unit}; }
    /// The quotient, rounded to nearest. `below` is not zero.
    static constexpr Real ratio(std::int64_t above, std::int64_t below) {
        return {multiply_divide(above, unit, below)};
    }
    /// From a decimal, rounded to nearest, or from 16.16, exactly.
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

    /// The largest whole number that is not above it.
    constexpr std::int32_t floor() const { return static_cast<std::int32_t>(raw >> fraction_bits); }
    /// It stops at the ends of the range.
    constexpr Fixed fixed() const {
        return Fixed::from_raw(std::clamp<std::int64_t>(shift_rounded(raw, 16), -INT32_MAX, INT32_MAX));
    }
    /// Rounded to nine places.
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

/// 0.
inline constexpr Real zero{};
/// 1.
inline constexpr Real one = Real::whole(1);
/// Where quotients and capped products stop. Eight of them can still be added.
inline constexpr Real huge = Real::whole(1 << 27);

/// The exact product, with 64 fraction bits.
constexpr Int128 wide_product(Real a, Real b) {
    return Int128{a.raw} * b.raw;
}
/// From a raw value, which stops at ±huge.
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
/// Without its sign.
constexpr Real abs(Real a) {
    return {a.raw < 0 ? -a.raw : a.raw};
}
/// `std::min` and `std::max` choose between references, which GCC 12 does with branches.
constexpr Real smaller(Real a, Real b) {
    return {a.raw < b.raw ? a.raw : b.raw};
}
/// The greater of two, without a branch.
constexpr Real larger(Real a, Real b) {
    return {a.raw > b.raw ? a.raw : b.raw};
}
/// Held between -limit and limit, which is not negative.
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
/// To 31 significant bits; 0 for a negative number.
inline Real sqrt(Real a) {
    return wide_sqrt(wide_product(a, one));
}

}  // namespace retick::precise
