#pragma once

#include <cstdint>

namespace retick {

/// For products of two 64-bit numbers.
__extension__ using Int128 = __int128;
/// The same without a sign.
__extension__ using UInt128 = unsigned __int128;

// Everything here rounds to nearest with halves away from zero, so that f(-x) == -f(x) and a mirrored world stays
// mirrored. A plain `>>` rounds down and breaks that.

/// value / 2^bits, for bits from 1 to 62.
constexpr std::int64_t shift_rounded(std::int64_t value, int bits) {
    return (value + (std::int64_t{1} << (bits - 1)) - (value < 0 ? 1 : 0)) >> bits;
}

/// numerator / denominator. The denominator is not zero.
template <class Integer>
constexpr Integer divide_rounded(Integer numerator, Integer denominator) {
    const Integer half = (denominator < 0 ? -denominator : denominator) / 2;
    return (numerator + (numerator < 0 ? -half : half)) / denominator;
}

/// a * b / 2^bits without overflow in the product. The result fits 64 bits.
constexpr std::int64_t multiply_shift(std::int64_t a, std::int64_t b, int bits) {
    const Int128 product = Int128{a} * b;
    return static_cast<std::int64_t>((product + (Int128{1} << (bits - 1)) - (product < 0 ? 1 : 0)) >> bits);
}

/// a * b / c without overflow in the product. The result fits 64 bits.
constexpr std::int64_t multiply_divide(std::int64_t a, std::int64_t b, std::int64_t c) {
    return static_cast<std::int64_t>(divide_rounded<Int128>(Int128{a} * b, c));
}

/// How many groups of `size` hold `count` things. Neither is negative.
template <class Integer>
constexpr Integer divide_up(Integer count, Integer size) {
    return (count + size - 1) / size;
}

}  // namespace retick
