#include "render/linear_image.hpp"

#include <xxhash.h>

#include <algorithm>

#include "render/tracer/interface.hpp"
#include "render/tracer/tone.hpp"

namespace retick {

Image toned(const LinearImage& light, bool keeps_alpha) {
    const std::vector<std::int32_t>& table = render::tone_table();
    Image image{light.width, light.height, {}};
    image.rgb.reserve(3 * light.pixels.size());
    for (const auto& [red, green, blue, alpha] : light.pixels) {
        // A PNG file cannot add light without hiding something, so a spark is as opaque as it is bright.
        const std::int64_t cover =
            keeps_alpha ? std::min(std::max({alpha, red, green, blue}), Fixed::unit) : Fixed::unit;
        for (const std::int64_t part : {red, green, blue}) {
            const std::int64_t entry = (part << shader::light_bits) / std::max<std::int64_t>(cover, 1);
            image.rgb.push_back(
                static_cast<std::uint8_t>(table[std::clamp<std::int64_t>(entry, 0, shader::tone_entries - 1)]));
        }
        if (keeps_alpha)
            image.alpha.push_back(static_cast<std::uint8_t>(multiply_divide(cover, UINT8_MAX, Fixed::unit)));
    }
    return image;
}

std::uint64_t pixel_hash(const LinearImage& light) {
    const std::uint64_t size = static_cast<std::uint64_t>(light.width) << 32 | static_cast<std::uint32_t>(light.height);
    return XXH3_64bits_withSeed(light.pixels.data(), light.pixels.size() * sizeof(LinearImage::Pixel), size);
}

}  // namespace retick
