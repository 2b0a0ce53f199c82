#include "sim/engine/math/functions.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace retick {
namespace {

constexpr int series_bits = 60;
constexpr std::int64_t series_one = std::int64_t{1} << series_bits;
constexpr std::int64_t half_pi = 1811004864519280711;  // with series_bits of fraction
constexpr std::int64_t ln_2 = 799144290325165979;      // likewise

std::int64_t times(std::int64_t a, std::int64_t b) {
    return multiply_shift(a, b, series_bits);
}

/// e^x for |x| < ln 2, by Taylor's series in Horner's form.
std::int64_t exp_series(std::int64_t x) {
    std::int64_t sum = series_one;
    for (int term = 13; term > 0; --term) sum = series_one + times(sum, x) / term;
    return sum;
}

/// atan(x) in radians for |x| <= tan(pi/8).
std::int64_t atan_series(std::int64_t x) {
    const std::int64_t square = times(x, x);
    std::int64_t sum = 0;
#pragma GCC unroll 8
    for (int term = 15; term > 0; term -= 2) sum = series_one / term - times(sum, square);
    return times(sum, x);
}

/// The angle in turns of a point with 0 <= rise <= run.
std::int64_t atan_of_octant(Int128 rise, Int128 run) {
    const bool steep = rise * 12 > run * 5;
    const Int128 slope = steep ? (rise - run) * series_one / (rise + run) : rise * series_one / run;
    const std::int64_t radians = atan_series(static_cast<std::int64_t>(slope)) + (steep ? half_pi / 2 : 0);
    return multiply_divide(radians, Fixed::unit / 4, half_pi);
}

}  // namespace

std::uint32_t integer_sqrt(std::uint64_t value) {
    constexpr std::uint64_t root_max = std::numeric_limits<std::uint32_t>::max();
    const auto guess = __builtin_sqrt(static_cast<double>(value));  // hazard-ok: the loops make any guess exact
    std::uint64_t root = std::min(static_cast<std::uint64_t>(guess), root_max);
    while (root * root > value) --root;
    while (root < root_max && (root + 1) * (root + 1) <= value) ++root;
    return static_cast<std::uint32_t>(root);
}

Fixed sqrt(Fixed value) {
    return value.raw <= 0 ? Fixed{} : Fixed::from_raw(integer_sqrt(std::uint64_t{Fixed::unit} * value.raw));
}

std::int32_t fine_sin(std::uint32_t angle) {
    constexpr std::uint32_t quarter = 1U << 30;
    const std::uint32_t in_half = angle % (2 * quarter);
    const std::int64_t x = multiply_shift(std::min(in_half, 2 * quarter - in_half), half_pi, 30);
    const std::int64_t square = times(x, x);
    std::int64_t sum = series_one;
    // Unrolled, the divisors are constants, which cost a multiplication.
#pragma GCC unroll 8
    for (std::int64_t term = 16; term > 0; term -= 2) sum = series_one - times(sum, square) / (term * (term + 1));
    const auto magnitude = static_cast<std::int32_t>(shift_rounded(times(sum, x), series_bits - 30));
    return angle == in_half ? magnitude : -magnitude;
}

Fixed sin(Fixed turns) {
    return Fixed::from_raw(shift_rounded(fine_sin(static_cast<std::uint32_t>(turns.raw) << 16), 14));
}

Fixed cos(Fixed turns) {
    return sin({(turns.raw & (Fixed::unit - 1)) + Fixed::unit / 4});
}

Fixed atan2(std::int64_t y, std::int64_t x) {
    if (x == 0 && y == 0) return {};
    const Int128 up = y < 0 ? -Int128{y} : y;
    const Int128 along = x < 0 ? -Int128{x} : x;
    std::int64_t angle = up <= along ? atan_of_octant(up, along) : Fixed::unit / 4 - atan_of_octant(along, up);
    if (x < 0) angle = Fixed::unit / 2 - angle;
    return Fixed::from_raw(y < 0 ? -angle : angle);
}

std::int64_t fine_exp_negative(std::int64_t x) {
    const Int128 wide = Int128{x} << (series_bits - 32);
    const Int128 halvings = wide / ln_2;
    if (halvings > 33) return 0;
    const auto rest = static_cast<std::int64_t>(wide - halvings * ln_2);
    return shift_rounded(exp_series(-rest), series_bits - 32 + static_cast<int>(halvings));
}

Fixed exp(Fixed value) {
    if (value.raw <= 0) return Fixed::from_raw(shift_rounded(fine_exp_negative(-std::int64_t{value.raw} << 16), 16));
    const Int128 wide = Int128{value.raw} << (series_bits - Fixed::fraction_bits);
    const Int128 doublings = wide / ln_2;
    if (doublings >= 15) return {std::numeric_limits<std::int32_t>::max()};
    const auto rest = static_cast<std::int64_t>(wide - doublings * ln_2);
    return Fixed::from_raw(
        shift_rounded(exp_series(rest), series_bits - Fixed::fraction_bits - static_cast<int>(doublings)));
}

}  // namespace retick
