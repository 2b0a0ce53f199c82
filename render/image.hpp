#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace retick {

/// An sRGB picture: three bytes a pixel, in rows from the top.
struct Image {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgb;
    /// Empty, or a byte a pixel from 0 for clear to 255. The colours are not multiplied by it.
    std::vector<std::uint8_t> alpha;

    bool is_opaque() const;
    /// No alpha is the same as 255 everywhere.
    friend bool operator==(const Image& a, const Image& b) {
        return a.width == b.width && a.height == b.height && a.rgb == b.rgb &&
               (a.alpha == b.alpha || (a.is_opaque() && b.is_opaque()));
    }
};

std::vector<std::byte> encode_png(const Image& image);

/// Reads a PNG of any colour type and depth. Throws InputError when it is broken.
Image decode_png(std::span<const std::byte> file);

/// A hash of the size and the pixels, so that it does not depend on how a file was compressed.
std::uint64_t pixel_hash(const Image& image);

struct ImageDifference {
    std::int64_t pixels = 0;  ///< How many differ in any channel.
    int largest = 0;          ///< The largest difference in one channel, up to 255.
    Image map;                ///< The expected image in dim grey, with differences from red (slight) to yellow.
};

/// Compares two images of one size.
ImageDifference compare_images(const Image& expected, const Image& actual);

}  // namespace retick
