#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "render/image.hpp"

namespace retick {

/// Light before the tone curve, with the primaries of sRGB. 1 is a white surface that faces a light of 1.
struct LinearImage {
    /// Red, green and blue, already multiplied by alpha, and then alpha. All are 16.16.
    using Pixel = std::array<std::int32_t, 4>;

    int width = 0;
    int height = 0;
    /// In rows from the top.
    std::vector<Pixel> pixels;
};

/// Applies the tone curve. Without `keeps_alpha`, what is clear is black.
Image toned(const LinearImage& light, bool keeps_alpha);

/// A hash of the size and the pixels.
std::uint64_t pixel_hash(const LinearImage& light);

}  // namespace retick
