#pragma once

#include <string>
#include <vector>

#include "harness/scenario/scenario.hpp"
#include "render/footage.hpp"

namespace retick {

/// Reads a list of `[[frame]]` tables. Throws InputError.
std::vector<Frame> parse_frames(const Value& tables, std::int64_t last_tick);

/// Checks the keys of a frame other than its name and ticks, and fills in their defaults.
Value check_look(const Value& look);

/// Without `eye` and `look_at` it is an overview of the world.
Camera camera_of(const Frame& frame, Int3 world_size);
RenderSettings render_settings_of(const Frame& frame);
FilmSettings film_settings_of(const Frame& frame);

/// `overview_000123.png`
std::string frame_file_name(const std::string& camera, std::int64_t tick);

}  // namespace retick
