#pragma once

#include <cstdint>

#include "harness/scenario/scenario.hpp"
#include "sim/engine/schedule/view.hpp"

namespace retick {

/// Checks the `path` and `follow` of a frame's look, and fills in their defaults. Throws InputError.
void check_camera_motion(Value& look);

/// A frame's camera at a tick, as its path has it.
Camera camera_on_path(const Frame& frame, Int3 world_size, std::int64_t tick);

/// A frame's camera in a state: on its path, and moved along with the row that it follows. Throws InputError when
/// that row is not there.
Camera camera_in(const Frame& frame, const View& view);

}  // namespace retick
