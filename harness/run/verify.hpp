#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/io/ranges.hpp"
#include "harness/run/exit_code.hpp"
#include "harness/run/timings.hpp"
#include "harness/subject/factory.hpp"
#include "sim/engine/state/diff.hpp"

namespace retick {

/// Where a simulation parts from its replay, and all that the replay alone can say about it.
struct Mismatch {
    std::int64_t tick = 0;
    std::vector<std::string> fields;
    /// When the two differ in only one.
    std::optional<Region> region;
    /// The first keyframe at or after the tick, with what differs there. `ours` is the simulation.
    std::optional<std::int64_t> keyframe;
    std::vector<FieldDifference> cells;
    /// When today's rules refuse the replay's scenario or an input, in place of all the above but the tick.
    std::string refusal;
    /// How the two round or flush their floats, if that differs.
    std::optional<std::string> floats;
};

struct Verdict {
    /// Up to and including a mismatch.
    std::int64_t ticks_compared = 0;
    std::int64_t stretches = 0;
    int jobs = 0;
    std::optional<Mismatch> mismatch;
    std::vector<std::string> moved_rules;
    /// Of all jobs together.
    Timings timings;

    ExitCode exit_code() const;
    /// `simulation differs from tick 412 (6.87 s)`
    std::string headline() const;
    /// Labelled lines that tell the rest.
    std::vector<std::pair<std::string, std::string>> details() const;
};

struct VerifyOptions {
    /// For each job; 0 shares the cores out.
    int threads = 0;
    /// 0 is one for each core.
    int jobs = 0;
    Shard shard;
    /// Called after each tick that matches, by one job at a time. With one job, the ticks come in order.
    std::function<void(Subject&)> on_tick;
    /// Called by each job, on its own thread.
    AfterTurn after_turn;
    /// Whether to simulate on from a mismatch to the next keyframe, for the cells that differ.
    bool finds_cells = true;
};

/// Simulates each stretch between two keyframes from the first of them, and compares every tick. The verdict does not
/// depend on the number of jobs. A subject that cannot load a keyframe runs it all as one stretch.
/// Throws InputError for a damaged replay.
Verdict verify(const Replay& replay, const SubjectFactory& factory, const VerifyOptions& options);

}  // namespace retick
