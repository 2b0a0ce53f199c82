#pragma once

#include <array>
#include <cstdint>

#include "sim/engine/math/decimal.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick::compounds {

/// A number with 32 fraction bits. Prices span nine powers of ten, which 16.16 cannot hold.
using Fine = std::int64_t;
/// The fraction bits of a Fine.
inline constexpr int fine_bits = 32;
/// 1, as a Fine.
inline constexpr Fine one = Fine{1} << fine_bits;

/// The product, rounded to nearest.
constexpr Fine times(Fine a, Fine b) {
    return multiply_shift(a, b, fine_bits);
}
/// Rounds towards zero, so that what is sized by a quotient always fits.
constexpr Fine over(Fine a, Fine b) {
    return static_cast<Fine>(Int128{a} * one / b);
}
/// Rounded to nearest. It is within ±2^31.
constexpr Fine fine(Decimal number) {
    return number.scaled(one);
}
/// Rounded to nine places.
constexpr Decimal decimal(Fine number) {
    return Decimal::ratio(number, one);
}

/// The most that the data may define.
inline constexpr int compounds_max = 16;
/// A number for each compound, by its index in the rules.
using Amounts = std::array<Fine, compounds_max>;

/// Microbes swim on every tick. All else happens in steps of this many.
inline constexpr int ticks_per_step = 6;
/// Of simulated time.
inline constexpr int steps_per_second = 10;

}  // namespace retick::compounds
