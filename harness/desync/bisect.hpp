#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/desync/hunt.hpp"

namespace retick {

struct BisectResult {
    std::string their_build;
    std::int64_t ticks_compared = 0;
    std::optional<Desync> desync;
    /// How the builds differ otherwise. A desync has these among its own.
    std::vector<std::string> notes;
    /// The defaults and data in which the two sides differ, where the other side tells its own.
    std::vector<SettingDifference> settings;
    /// The name of a setting without which the desync does not come.
    std::optional<std::string> cause;
};

/// Runs `theirs` on a peer until a tick differs from the reference, and descends to the values. Further peers tell
/// whether a setting is to blame, and which line made the first differing write; those of `connect_to_ours` run as the
/// reference does. `on_progress` is told of the last tick that agrees so far. Throws PeerLost, and what the peer
/// refuses with.
BisectResult bisect(Reference& ours, const Connect& connect_to_ours, const Connect& connect, const Brief& theirs,
                    const std::function<void(std::int64_t)>& on_progress = {});

}  // namespace retick
