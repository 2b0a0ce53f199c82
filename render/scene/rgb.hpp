#pragma once

#include <cstdint>

#include "sim/engine/math/fixed.hpp"

namespace retick::render {

/// Linear red, green and blue: an amount of light, or the share of it that something passes on. As light, 1 is what a
/// white surface returns when it faces that light.
struct Rgb {
    Fixed red;
    Fixed green;
    Fixed blue;

    static constexpr Rgb thousandths(int r, int g, int b) {
        return {Fixed::ratio(r, 1000), Fixed::ratio(g, 1000), Fixed::ratio(b, 1000)};
    }
    static constexpr Rgb grey(Fixed level) { return {level, level, level}; }
    /// From 0xRRGGBB in sRGB, roughly: each channel is squared.
    static constexpr Rgb of(std::uint32_t srgb) {
        const auto channel = [&](int shift) {
            const Fixed level = Fixed::ratio(srgb >> shift & 0xff, 0xff);
            return level * level;
        };
        return {channel(16), channel(8), channel(0)};
    }

    constexpr Fixed brightness() const { return (red + green * 2 + blue) / 4; }

    friend constexpr Rgb operator+(Rgb a, Rgb b) { return {a.red + b.red, a.green + b.green, a.blue + b.blue}; }
    friend constexpr Rgb operator*(Rgb a, Rgb b) { return {a.red * b.red, a.green * b.green, a.blue * b.blue}; }
    friend constexpr Rgb operator*(Rgb a, Fixed b) { return a * grey(b); }
};

constexpr Rgb lerp(Rgb from, Rgb to, Fixed share) {
    return {lerp(from.red, to.red, share), lerp(from.green, to.green, share), lerp(from.blue, to.blue, share)};
}

}  // namespace retick::render
