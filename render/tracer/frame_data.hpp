#pragma once

#include "render/camera.hpp"
#include "render/quality.hpp"
#include "render/scene/scene.hpp"
#include "render/tracer/interface.hpp"

namespace retick {

/// A scene's constants and a camera, as the shaders read them.
shader::FrameData frame_data(const Scene& scene, const Camera& camera, int node_count);

/// Makes `pass` take the sample `index` of those that every pixel takes.
void aim_pass(shader::Pass& pass, const Sky& sky, const Sampling& sampling, int index);

}  // namespace retick
