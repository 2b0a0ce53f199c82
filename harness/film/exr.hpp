#pragma once

#include <span>

#include "harness/io/files.hpp"
#include "render/layers.hpp"
#include "render/linear_image.hpp"

namespace retick {

/// An OpenEXR file of the light and of one surface for each pixel. docs/films.md lists its channels.
Bytes encode_exr(const LinearImage& light, std::span<const SurfacePoint> surfaces);

}  // namespace retick
