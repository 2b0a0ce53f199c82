#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/replay/records.hpp"
#include "sim/engine/state/snapshot.hpp"

namespace retick::game {

/// The last ticks of a game. Their states share the chunks that did not change.
class RecentPast {
public:
    /// Keeps this many from now on.
    void limit_to(std::size_t ticks);
    bool is_on() const { return limit_ > 0; }

    /// The state is the same one every time, and outlives this.
    void add(std::int64_t tick, std::vector<Input> inputs, State& state, std::uint64_t hash);
    /// For when the game has gone to another tick.
    void clear() { ticks_.clear(); }

    std::optional<std::uint64_t> hash_at(std::int64_t tick) const;
    /// Nothing while it holds no tick.
    std::optional<std::int64_t> first_tick() const;
    /// Writes a replay with a keyframe at every tick. The header's first tick is this one's.
    void write(const Path& path, ReplayHeader header) const;

private:
    struct Kept {
        std::vector<Input> inputs;
        Snapshot state;
        std::uint64_t hash = 0;
    };

    std::size_t limit_ = 0;
    std::optional<Snapshots> snapshots_;
    std::deque<Kept> ticks_;
};

}  // namespace retick::game
