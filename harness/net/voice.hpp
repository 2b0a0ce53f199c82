#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "harness/net/lockstep.hpp"
#include "harness/run/random_commands.hpp"

namespace retick {

/// One peer's own inputs: it stamps the commands of a script, a player and a bot with their ticks. To promise a tick is
/// to have given all that it ever will for it.
class Voice {
public:
    /// The session has its first state, and outlives this. Throws InputError for a script that does not fit the world.
    Voice(Session& session, const LockstepOptions& options, std::uint32_t peer, std::vector<Input> script);

    /// Throws InputError.
    void submit(const Value& command);
    /// Promises the ticks up to the delay beyond the one that ran last. Those up to `sealed` went by without it.
    void promise(std::int64_t sealed);
    /// The inputs that were promised since the last call.
    std::vector<Input> take();

    std::int64_t delay_ticks() const { return delay_ticks_; }
    std::int64_t promised() const { return promised_; }
    std::int64_t last_tick() const { return last_tick_; }
    /// Makes the last tick the earliest one that keeps its promises and its player's commands.
    void leave();
    void end_at(std::int64_t tick) { last_tick_ = std::min(last_tick_, tick); }

private:
    Value checked(const Value& command);
    void fill_next_tick();

    Simulation* simulation_;
    std::uint32_t peer_;
    std::int64_t delay_ticks_;
    std::int64_t promised_;
    std::int64_t last_tick_;
    std::deque<Input> script_;
    std::deque<Value> due_;
    std::optional<Random> bot_;
    RandomCommands random_commands_;
    std::uint32_t sequence_ = 0;
    std::vector<Input> untaken_;
    std::size_t untaken_bytes_ = 0;
};

}  // namespace retick
