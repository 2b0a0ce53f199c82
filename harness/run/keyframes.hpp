#pragma once

#include <string>
#include <vector>

#include "harness/replay/replay.hpp"
#include "sim/engine/migration/load.hpp"

// The one way from a replay's keyframes into today's systems.

namespace retick {

/// Of the systems that recorded it.
RulesVersions versions_of(const Replay& replay);

/// Whether a replay's keyframes are states of this simulation as they are.
bool loads_as_stored(const Replay& replay, const Simulation& simulation, const SystemList& systems);

/// Gives a simulation the state and the tick of a keyframe, migrated if it must be. Throws InputError.
LoadReport load_keyframe(const Replay& replay, const Keyframe& keyframe, Simulation& simulation,
                         const SystemList& systems);

/// What the user must be told of a load: all that was left out, and the migrations' notices.
std::vector<std::string> warnings_of(const LoadReport& report);

/// For a state that something new will be built on. Throws InputError if a system that is on has lost values.
void require_whole(const LoadReport& report, const Replay& replay, const Simulation& simulation);

}  // namespace retick
