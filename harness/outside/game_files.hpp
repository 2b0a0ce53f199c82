#pragma once

#include <string_view>
#include <vector>

#include "harness/replay/replay.hpp"
#include "harness/scenario/scenario.hpp"

// The scenarios and replays of outside games, as far as they can be read and written without the game. Nothing here
// starts a process. Each function throws InputError.

namespace retick {

/// `parse_scenario` for a document that must name a game.
Scenario parse_game_scenario(const Value& document, const std::string& default_name);

/// All of a replay, unresolved. An incomplete one ends with the tick that it never finished.
Scenario game_scenario_of(const Replay& replay);

/// As `save_scenario`.
std::vector<Path> save_game_scenario(const Scenario& scenario, const Path& path, std::string_view comment);

}  // namespace retick
