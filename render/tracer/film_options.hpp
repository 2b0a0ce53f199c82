#pragma once

#include <optional>

#include "sim/engine/math/fixed.hpp"

namespace retick::render {

/// One of several exposures of one sample each, which share out the pixel, the lens and the random rays.
struct Subframe {
    int index = 0;
    int count = 1;  ///< A `Sampling::subframes`.
};

/// How an exposure differs from a pinhole's frame at a whole tick.
struct FilmOptions {
    std::optional<Subframe> subframe;
    Fixed aperture;                 ///< The lens's diameter, in voxels. Only subframes leave its centre.
    Fixed focus = Fixed::whole(1);  ///< The distance ahead that is sharp, in voxels: at least 1, and the aperture.
    Fixed time_offset;              ///< In ticks from the scene's. It moves the particles.
    bool clear_background = false;
    bool high_range = false;  ///< Whether a sample may be far brighter than the tone curve's white.
};

}  // namespace retick::render
