#pragma once

#include <cstdint>
#include <string_view>

namespace retick {

enum class Quality : std::uint8_t {
    draft,   ///< One sample a pixel.
    golden,  ///< And one at each corner on an edge.
    fine,    ///< 8 samples a pixel, with soft shadows and bounce light.
    high,    ///< The same with 34.
};

/// Ignores letter case. Throws InputError for an unknown name.
Quality parse_quality(std::string_view name);
std::string_view quality_name(Quality quality);

/// How a quality spends its rays.
struct Sampling {
    int whole_samples = 1;   ///< Taken by every pixel; at most 64.
    int lattice_stride = 0;  ///< Sample i of n lies at (i / n, i * stride / n) from the pixel's centre, wrapped.
    int edge_contrast = 0;   ///< The step in brightness, of 255, that earns a corner a sample; 0 for never.
    bool bounce = false;     ///< With it, shadows are soft too.
    int subframes = 8;       ///< The exposures of a frame with depth of field or motion blur.
};

Sampling sampling_of(Quality quality);

}  // namespace retick
