#pragma once

#include "render/camera.hpp"
#include "render/image.hpp"
#include "sim/engine/math/box.hpp"

namespace retick {

/// Outlines the cells of `box` in magenta, over whatever hides them. A box that looks tiny also gets a frame around it.
void draw_mark(Image& image, const Camera& camera, const Box& box);

}  // namespace retick
