#pragma once

#include <cstdint>
#include <vector>

#include "harness/replay/recorder.hpp"
#include "harness/replay/replay.hpp"

namespace retick {

/// A state with a field of every kind and no systems, changed at random, for testing the format alone.
class Scribbles {
public:
    explicit Scribbles(Int3 size = {40, 33, 9});

    /// Makes some seeded edits: cells, whole chunks, and chunks back to their defaults.
    void scribble(std::int64_t tick, int edits);
    const StateHash& hash();
    State& state() { return state_; }
    ReplayHeader header(std::int64_t first_tick, std::int64_t keyframe_ticks) const;

private:
    State state_;
    StateHash hash_;
};

struct ScribbleOptions {
    std::int64_t first_tick = 0;
    std::int64_t ticks = 20;
    std::int64_t keyframe_ticks = 8;
    int edits = 1;
    bool finish = true;
};

/// Records scribbles with an imported file, inputs, a note and a camera. Returns each tick as it should read back.
std::vector<RecordedTick> record_scribbles(const Path& path, const ScribbleOptions& options = {});

/// The sums of a state, from scratch.
StateSums sums_of(const State& state);

/// Reads all that a replay holds, in every way, and returns its ticks. Throws InputError for damage.
std::vector<RecordedTick> read_everything(const Replay& replay);

}  // namespace retick
