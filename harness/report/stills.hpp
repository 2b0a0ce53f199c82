#pragma once

#include <cstdint>

#include "harness/subject/subject.hpp"

namespace retick {

/// Makes a whole tick of a replay the one that its subject ran last, by way of a keyframe where it can. It does not go
/// back.
void skip_to(Subject& subject, const Replay& replay, std::int64_t tick);

/// A JPEG of the tick that ran last: through the recorded camera, or else the scenario's first, or else an overview.
/// `size` is in pixels.
Bytes still_of(Subject& subject, const Replay& replay, Int3 size);

}  // namespace retick
