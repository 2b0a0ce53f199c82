#pragma once

#include <compare>
#include <cstdint>

#include "sim/engine/math/rounding.hpp"

namespace retick {

/// A 16.16 fixed-point number, from -32768 to just under 32768. Leaving that range is a bug in the caller.
struct Fixed {
    /// Of `raw`.
    static constexpr int fraction_bits = 16;
    /// The raw value of 1.
    static constexpr std::int32_t unit = 1 << fraction_bits;

    /// The number, in steps of 1/65,536.
    std::int32_t raw = 0;

    /// From a count of 1/65,536, which fits 32 bits.
    static constexpr Fixed from_raw(std::int64_t bits) { return {static_cast<std::int32_t>(bits)}; }
    /// From -32,768 to 32,767.
    static constexpr Fixed whole(std::int32_t number) { return {number * unit}; }
    /// The quotient, rounded to nearest. The denominator is not zero.
    static constexpr Fixed ratio(std::int64_t numerator, std::int64_t denominator) {
        return from_raw(multiply_divide(numerator, unit, denominator));
    }

    /// The largest whole number that is not above it.
    constexpr std::int32_t floor() const { return raw >> fraction_bits; }
    /// The nearest whole number, with halves away from zero.
    constexpr std::int32_t round() const { return static_cast<std::int32_t>(shift_rounded(raw, fraction_bits)); }

    friend constexpr auto operator<=>(Fixed, Fixed) = default;
    friend constexpr Fixed operator-(Fixed a) { return {-a.raw}; }
    friend constexpr Fixed operator+(Fixed a, Fixed b) { return {a.raw + b.raw}; }
    friend constexpr Fixed operator-(Fixed a, Fixed b) { return {a.raw - b.raw}; }
    friend constexpr Fixed operator*(Fixed a, std::int32_t b) { return {a.raw * b}; }
    friend constexpr Fixed operator/(Fixed a, std::int32_t b) {
        return from_raw(divide_rounded<std::int64_t>(a.raw, b));
    }
    friend constexpr Fixed operator*(Fixed a, Fixed b) {
        return from_raw(shift_rounded(std::int64_t{a.raw} * b.raw, fraction_bits));
    }
    friend constexpr Fixed operator/(Fixed a, Fixed b) {
        return from_raw(divide_rounded<std::int64_t>(std::int64_t{a.raw} * unit, b.raw));
    }
    constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
    constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
    constexpr Fixed& operator*=(Fixed other) { return *this = *this * other; }
};

/// Without its sign.
constexpr Fixed abs(Fixed a) {
    return a.raw < 0 ? -a : a;
}

/// `from` at share 0 and `to` at share 1.
constexpr Fixed lerp(Fixed from, Fixed to, Fixed share) {
    return Fixed::from_raw(from.raw +
                           shift_rounded((std::int64_t{to.raw} - from.raw) * share.raw, Fixed::fraction_bits));
}

}  // namespace retick
