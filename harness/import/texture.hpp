#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace retick::mesh {

/// Red, green and blue in sRGB, and alpha.
using Rgba = std::array<std::uint8_t, 4>;

struct Texture {
    int width = 0;
    int height = 0;
    /// Rows from the top down.
    std::vector<Rgba> texels;
};

/// Decodes PNG, JPEG, BMP, TGA, GIF, PSD or PNM. Throws InputError.
Texture decode_texture(std::span<const std::byte> bytes);

}  // namespace retick::mesh
