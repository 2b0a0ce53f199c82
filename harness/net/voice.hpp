#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "harness/net/lockstep.hpp"
#include "harness/run/random_commands.hpp"
#include "harness/run/takeover.hpp"

namespace retick {

/// One peer's own inputs: it stamps the commands of a script, a player and a bot with their ticks. To promise a tick is
/// to have given all that it ever will for it.
class Voice {
public:
    /// The session has its first state, and outlives this. Throws InputError for a script that does not fit the world.
    Voice(Session& session, const LockstepOptions& options, std::uint32_t peer, std::vector<Input> script);

    /// Throws InputError.
    void submit(const Value& command);
    /// As in Lockstep.
    void take_player(const std::vector<Value>& at_rest) { takeover_ = Takeover(*simulation_, at_rest); }
    /// Promises the ticks up to the delay beyond the one that ran last. Those up to `sealed` went by without it.
    void promise(std::int64_t sealed);
    /// The inputs that were promised since the last call.
    std::vector<Input> take();
    /// A guest calls it with all that the host seals, which makes room for more of its own.
    void confirm(std::span<const Input> sealed);

    /// How many inputs it has been given so far. All of the script's count, even those that can never apply.
    std::int64_t given() const { return given_; }
    /// The tick before the first with a command of the player or the bot.
    std::int64_t scripted_until() const { return scripted_until_; }
    std::int64_t delay_ticks() const { return delay_ticks_; }
    std::int64_t promised() const { return promised_; }
    std::int64_t last_tick() const { return last_tick_; }
    /// Makes the last tick the earliest one that keeps its promises and its player's commands.
    void leave();
    void end_at(std::int64_t tick) { last_tick_ = std::min(last_tick_, tick); }

private:
    Value checked(const Value& command);
    /// Queues a command from outside the script, for that tick or a later one.
    void improvise(Value command, std::int64_t tick);
    void fill_next_tick();

    Simulation* simulation_;
    std::uint32_t peer_;
    std::int64_t delay_ticks_;
    std::int64_t promised_;
    std::int64_t last_tick_;
    std::int64_t given_;
    std::int64_t scripted_until_ = ticks_max;
    std::deque<Input> script_;
    Takeover takeover_;
    std::deque<Value> due_;
    std::optional<Random> bot_;
    RandomCommands random_commands_;
    std::uint32_t sequence_ = 0;
    std::vector<Input> untaken_;
    /// For a guest, the size of each command that it has promised and not yet seen sealed, and their sum.
    std::deque<std::size_t> unsealed_;
    std::size_t unsealed_bytes_ = 0;
};

}  // namespace retick
