#pragma once

#include "render/camera.hpp"
#include "render/quality.hpp"
#include "render/scene/scene.hpp"
#include "render/tracer/film_options.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

/// A scene's constants and a camera, as the shaders read them: with the style and the exposure applied, and the effects
/// that are off taken out. The counts of nodes and bunches are left at zero.
shader::FrameData frame_data(const Scene& scene, const Camera& camera, const Camera& before, const Sampling& sampling);

/// Sets the lens, the time and the range of light.
void add_film(shader::FrameData& frame, const FilmOptions& film);

/// The feature bits that a frame needs, apart from those of instances and particles.
int features_of(const Scene& scene, const shader::FrameData& frame, const Sampling& sampling);

/// Makes `pass` take the sample `index`: one of those that every pixel takes, or of the two after them for edges.
void aim_pass(shader::Pass& pass, const Sampling& sampling, int index);
/// The same for the only sample of a subframe.
void aim_pass(shader::Pass& pass, Subframe subframe);

}  // namespace retick::render
