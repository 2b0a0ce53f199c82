#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "harness/desync/protocol.hpp"
#include "harness/run/session.hpp"
#include "harness/subject/frozen_state.hpp"

namespace retick {

/// Our side of a hunt: a run that keeps its hash after every turn, and can go back to any of them.
class Reference {
public:
    /// `scenario` is resolved. Throws InputError for a fault that could never fire.
    Reference(Scenario scenario, const SystemList& systems, SessionOptions options);

    const Scenario& scenario() const { return source_.scenario(); }
    /// At the end of the tick that was last run or revisited.
    Simulation& simulation() { return session_->simulation(); }
    std::size_t turns() const { return session_->simulation().systems().size(); }

    /// The last tick whose hashes it has.
    std::int64_t known_until() const {
        return source_.first_tick() + std::ssize(hashes_) / static_cast<std::int64_t>(turns()) - 1;
    }
    bool finished() const { return known_until() == source_.last_tick(); }
    /// Runs one more stretch of ticks, which takes a fraction of a second.
    void extend();
    /// Those of each turn of these ticks.
    std::span<const std::uint64_t> hashes(std::int64_t first, std::int64_t last) const;
    double slowest_tick_s() const { return slowest_tick_s_; }

    /// The state at a known moment. After this, or `record`, it cannot be extended.
    std::shared_ptr<const FrozenState> revisit(const Moment& moment);
    /// False when a second run has failed to give the hash of the first.
    bool repeats_itself() const { return repeats_itself_; }
    /// Writes a replay of one known tick, from the state before it.
    void record(std::int64_t tick, const Path& path);

private:
    void rewind_to_before(std::int64_t tick);
    void restart();

    Source source_;
    SessionOptions options_;
    std::unique_ptr<Session> session_;
    std::vector<std::uint64_t> hashes_;
    /// By the tick that comes next.
    std::map<std::int64_t, Snapshot> checkpoints_;
    double stretch_s_ = 0.005;
    double slowest_tick_s_ = 0;
    bool repeats_itself_ = true;
};

}  // namespace retick
