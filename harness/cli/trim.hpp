#pragma once

#include <vector>

#include "harness/cli/command.hpp"

namespace retick {

/// Writes some ticks of a replay as one of their own. Returns the notes that are left out, and warns of each.
std::vector<Note> write_trimmed(const Invocation& invocation, const Replay& replay, TickRange ticks, const Path& out);

}  // namespace retick
