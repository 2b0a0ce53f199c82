#pragma once

#include "harness/run/frame_sequence.hpp"

namespace retick {

/// Writes what a sequence's camera hears as a WAV file, as long as the sequence's film at that rate. It runs a session
/// of its own. Throws InputError and EnvironmentError.
void write_sound_track(const Path& path, const Source& source, SessionOptions options, const Sequence& sequence,
                       Decimal fps);

}  // namespace retick
