#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/io/console.hpp"
#include "harness/run/playback.hpp"

// New replays from old ones. Each appears whole or not at all, and keeps the notes and the camera.

namespace retick {

/// Copies a range of ticks with their numbers, hashes and keyframes, so the copy differs from a simulation exactly
/// where the original does. Of the imported files it copies those that the range uses. A range
/// that ends in the unfinished tick of an incomplete replay keeps its crash.
/// Throws InputError when the first state is neither a keyframe nor what simulating gives.
void trim(Playback& playback, TickRange ticks, const Path& out, const Console& console,
          std::span<const Note> more_notes = {});

/// Runs the same inputs under today's rules. Returns the first tick whose hash has changed.
std::optional<std::int64_t> rebase(Session& session, const Path& out, RecordOptions options, const Console& console);

/// The same for an outside game, whose run has not begun.
std::optional<std::int64_t> rebase(SubjectRun& run, const Path& out, std::int64_t keyframe_ticks);

}  // namespace retick
