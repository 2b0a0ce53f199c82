#include "render/tracer/tone.hpp"

#include <algorithm>

#include "render/tracer/interface.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick::render {
namespace {

constexpr int bits = 30;
constexpr std::int64_t one = std::int64_t{1} << bits;
constexpr int brightest = 255;

std::int64_t power(std::int64_t base, int exponent) {
    std::int64_t result = one;
    for (int factor = 0; factor < exponent; ++factor) result = multiply_shift(result, base, bits);
    return result;
}

/// The linear light of an sRGB value. Its exponent, 2.4, is a square times the fifth root of that square.
std::int64_t srgb_to_linear(std::int64_t value) {
    if (value <= one * 4045 / 100000) return value * 100 / 1292;
    const std::int64_t square = power((value * 1000 + 55 * one) / 1055, 2);
    std::int64_t fifth_root = 0;
    for (std::int64_t bit = one; bit != 0; bit /= 2) {
        if (power(fifth_root + bit, 5) <= square) fifth_root += bit;
    }
    return multiply_shift(square, fifth_root, bits);
}

/// x (a x + b) / (x (a x + c) + d), in hundredths.
std::int64_t film_curve(std::int64_t light) {
    constexpr std::int64_t a = 150;
    constexpr std::int64_t b = 30;
    constexpr std::int64_t c = 62;
    constexpr std::int64_t d = 26;
    return multiply_divide(multiply_shift(light, a * light + b * one, bits), one,
                           multiply_shift(light, a * light + c * one, bits) + d * one);
}

std::vector<std::int32_t> make_table() {
    constexpr std::int64_t step = one >> shader::light_bits;
    const std::int64_t white = film_curve(step * shader::tone_entries);
    std::vector<std::int64_t> midpoints(brightest);
    for (int value = 0; value < brightest; ++value)
        midpoints[value] = srgb_to_linear((2 * value + 1) * one / (2 * std::int64_t{brightest}));

    std::vector<std::int32_t> table(shader::tone_entries);
    for (int entry = 0; entry < shader::tone_entries; ++entry) {
        const std::int64_t shown = multiply_divide(film_curve(entry * step), one, white);
        table[entry] = static_cast<std::int32_t>(std::ranges::upper_bound(midpoints, shown) - midpoints.begin());
    }
    return table;
}

}  // namespace

const std::vector<std::int32_t>& tone_table() {
    static const std::vector<std::int32_t> table = make_table();
    return table;
}

}  // namespace retick::render
