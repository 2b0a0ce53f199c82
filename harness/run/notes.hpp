#pragma once

// What becomes of a replay's notes when another file is made from it. None is dropped in silence.

#include <string>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/io/ranges.hpp"
#include "harness/replay/recorder.hpp"
#include "harness/replay/replay.hpp"

namespace retick {

/// Adds the notes of some ticks to a recording.
void copy_notes(const Replay& replay, TickRange ticks, Recorder& recorder);

/// Returns the notes of all other ticks, and warns that each is left out.
std::vector<Note> warn_of_notes_outside(const Replay& replay, TickRange ticks, const Console& console);

/// For the comment of a scenario: each note on a new line.
std::string notes_as_comment(const Replay& replay);

}  // namespace retick
