#pragma once

#include <set>

#include "render/scene/scene.hpp"
#include "sim/engine/schedule/view.hpp"

namespace retick::render {

/// The voxels of tall drops that fall straight down, as of a block that was poured in the air. They are drawn as a body
/// of water.
std::set<Int3> jet_voxels(const View& view);

/// Draws all falling water as streaks, with spray and foam where it comes down.
void add_falling_spray(const View& view, Scene& scene);

}  // namespace retick::render
