#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "harness/io/console.hpp"
#include "harness/net/lockstep.hpp"
#include "harness/subject/frozen_state.hpp"

namespace retick {

/// One peer's copy of the world. It runs ahead of what is agreed, so it keeps the state of every tick since: any of
/// them may turn out to be the first that differs. It always records, for the same reason.
class Replica {
public:
    /// Makes the first state. The source outlives this.
    Replica(const Source& source, const LockstepOptions& options);

    Session& session() { return session_; }
    Recorder& recorder() { return *recorder_; }
    /// The tick that ran last.
    std::int64_t tick() const { return held_.back().snapshot.tick(); }
    /// The inputs are known up to this tick.
    std::int64_t sealed() const { return sealed_; }
    std::int64_t agreed() const { return held_.front().snapshot.tick(); }

    /// Takes the checked inputs of the next ticks, in their order.
    void seal(std::int64_t tick, const std::vector<Input>& inputs);
    /// Those of the ticks from `agreed`, which is left out, to `sealed`.
    std::vector<Input> unagreed_inputs() const { return {inputs_.begin(), inputs_.end()}; }
    /// Runs the next tick if it can, and if its time has come or there is a `hurry`.
    bool run_next(bool hurry);
    /// Forgets the states before a tick.
    void agree(std::int64_t tick);

    /// How many of a peer's inputs apply from the first state up to a tick, from `agreed` to `sealed`.
    std::int64_t inputs_of(std::uint32_t peer, std::int64_t tick) const;

    // These take a tick from `agreed` to `tick`.
    std::uint64_t hash_at(std::int64_t tick) const { return held_at(tick).hash; }
    std::shared_ptr<const FrozenState> state_at(std::int64_t tick);
    std::vector<std::uint64_t> field_sums_at(std::int64_t tick);
    /// Completes the replay so that it ends with the state of that tick. Returns where it is. A name of our choosing
    /// is one that no file has.
    Path finish_at_desync(std::int64_t tick, std::uint32_t peer);

private:
    struct Held {
        Snapshot snapshot;
        std::uint64_t hash = 0;
        /// All that had been copied for snapshots by then.
        std::uint64_t bytes_copied = 0;
    };

    const Held& held_at(std::int64_t tick) const { return held_.at(static_cast<std::size_t>(tick - agreed())); }
    void hold(const StateHash& hash);

    bool real_time_;
    std::optional<TemporaryFolder> scratch_;
    Path replay_path_;
    Session session_;
    Recorder* recorder_ = nullptr;
    Snapshots snapshots_;
    std::deque<Held> held_;
    std::int64_t sealed_;
    std::deque<Input> inputs_;
    /// By peer, how many came before those.
    std::map<std::uint32_t, std::int64_t> agreed_inputs_;
    Stopwatch clock_;
    double next_tick_s_ = 0;
};

}  // namespace retick
