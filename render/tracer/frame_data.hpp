#pragma once

#include <cstdint>
#include <vector>

#include "render/camera.hpp"
#include "render/quality.hpp"
#include "render/scene/scene.hpp"
#include "render/tracer/film_options.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

/// A scene's constants and a camera, as the shaders read them: with the style and the exposure applied, and the effects
/// that are off taken out. The counts of nodes, bunches and lamps and the buffers' maps are left at zero.
shader::FrameData frame_data(const Scene& scene, const Camera& camera, const Camera& before, const Sampling& sampling);

/// Sets the lens, the time and the range of light.
void add_film(shader::FrameData& frame, const FilmOptions& film);

/// The lamps that look brightest from the eye, as many as a frame takes.
std::vector<shader::LampRow> brightest_lamps(std::vector<Lamp> lamps, Vec3 eye);

/// The feature bits that trace voxels of these `Volume::forms`.
int features_of_forms(std::uint64_t forms, const Look& look);
/// Those that a frame needs, apart from its models'.
int features_of(const Scene& scene, const shader::FrameData& frame);

/// Makes `pass` take the sample `index`: one of those that every pixel takes, or the one after them, at the corners on
/// edges.
void aim_pass(shader::Pass& pass, const Sampling& sampling, int index);
/// The same for the only sample of a subframe.
void aim_pass(shader::Pass& pass, Subframe subframe);

}  // namespace retick::render
