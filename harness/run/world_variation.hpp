#pragma once

#include "harness/run/session.hpp"
#include "harness/subject/subject.hpp"
#include "render/renderer.hpp"

// What each Variation does to a run of the world.

namespace retick {

/// The locale variation changes the whole process.
void begin_variation(Variation variation, RunOptions& options);
/// Before each tick but the first.
void vary_before_tick(Variation variation, Session& session);
void vary_before_turn(Variation variation);
void vary_after_turn(Variation variation, Simulation& simulation);

/// Puts every presenter to work, at little cost.
void draw_thumbnail(Renderer& renderer, const View& view);

}  // namespace retick
