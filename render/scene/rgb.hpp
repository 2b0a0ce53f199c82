#pragma once

#include <cstdint>

#include "sim/engine/math/fixed.hpp"

namespace retick::render {

/// Linear red, green and blue: an amount of light, or the share of it that something passes on. As light, 1 is what a
/// white surface returns when it faces that light.
struct Rgb {
    /// From 0 up.
    Fixed red;
    /// From 0 up.
    Fixed green;
    /// From 0 up.
    Fixed blue;

    /// From channels in which 1,000 is 1.
    static constexpr Rgb thousandths(int r, int g, int b) {
        return {Fixed::ratio(r, 1000), Fixed::ratio(g, 1000), Fixed::ratio(b, 1000)};
    }
    /// The same in each channel.
    static constexpr Rgb grey(Fixed level) { return {level, level, level}; }
    /// From 0xRRGGBB in sRGB, roughly: each channel is squared.
    static constexpr Rgb of(std::uint32_t srgb) {
        const auto channel = [&](int shift) {
            const Fixed level = Fixed::ratio(srgb >> shift & 0xff, 0xff);
            return level * level;
        };
        return {channel(16), channel(8), channel(0)};
    }

    /// The mean of the channels, with green counted twice.
    constexpr Fixed brightness() const { return (red + green * 2 + blue) / 4; }

    friend constexpr Rgb operator+(Rgb a, Rgb b) { return {a.red + b.red, a.green + b.green, a.blue + b.blue}; }
    friend constexpr Rgb operator*(Rgb a, Rgb b) { return {a.red * b.red, a.green * b.green, a.blue * b.blue}; }
    friend constexpr Rgb operator*(Rgb a, Fixed b) { return a * grey(b); }
};

/// `from` at share 0 and `to` at share 1.
constexpr Rgb lerp(Rgb from, Rgb to, Fixed share) {
    return {lerp(from.red, to.red, share), lerp(from.green, to.green, share), lerp(from.blue, to.blue, share)};
}

}  // namespace retick::render
