#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "harness/viewer/game.hpp"

// The replays that the window writes besides its recording, and the way back from one into a game.

namespace retick::viewer {

/// Where a game begins.
struct Beginning {
    Scenario scenario;
    /// The replay that led up to the scenario's start, under today's rules.
    std::optional<Replay> history = {};
    /// For the new recording. None is later than its start.
    std::vector<Note> notes = {};
};

/// A recording of an open-ended game that already has a replay's ticks up to one of them.
std::unique_ptr<Recorder> continue_recording(const Replay& history, std::int64_t tick, const Path& path,
                                             const RecordOptions& options);

/// Writes all that a game has recorded so far as a complete replay, from which `play` goes on. `owed` are the commands
/// for its next tick, and `view` is any text.
void write_save(Game& game, const Path& recording, const std::vector<Value>& owed, std::string_view view,
                const Path& path);

/// The inputs that a saved game was still to get, checked; none for any other replay.
std::vector<Input> inputs_after_save(const Replay& replay, Simulation& simulation);

/// Writes the minute of a replay up to a note, from the keyframe before that, with the note's picture also beside it.
/// Any thread may call it, also while the replay is being recorded.
void write_bug_report(const Path& replay, const SystemList& systems, const Note& mark, const Path& path);

/// The commands that end whatever hands and keys were doing in a replay at the tick that its session ran last.
std::vector<Value> abandoning(const Replay& replay, const Simulation& simulation);

}  // namespace retick::viewer
