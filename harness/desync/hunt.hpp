#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/desync/channel.hpp"
#include "harness/desync/reference.hpp"
#include "sim/engine/state/diff.hpp"

namespace retick {

/// Where two runs first differ.
struct Desync {
    std::int64_t tick = 0;
    /// After whose turn. Empty when the two sides have no such turn in common.
    std::string system;
    /// The fields that differ then, with the most telling first.
    std::vector<FieldDifference> fields;
    /// What else bears on it, such as a rules version that differs.
    std::vector<std::string> notes;
};

struct HuntOptions {
    /// The name of the peer's Mode, or empty.
    std::string mode;
    /// The peer begins with this state of ours, in place of the scenario's first.
    std::optional<Start> join;
    /// Is told of the last tick that agrees so far.
    std::function<void(std::int64_t tick)> on_progress;
};

struct HuntResult {
    std::string their_build;
    std::int64_t ticks_compared = 0;
    std::optional<Desync> desync;
};

/// Runs the reference's scenario on the peer until a tick differs, then descends the two hash trees to the values.
/// Throws PeerLost, and what the peer refuses with.
HuntResult hunt(Reference& ours, Channel& theirs, const HuntOptions& options = {});

}  // namespace retick
