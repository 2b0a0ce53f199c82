#include "harness/net/voice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/net/packets.hpp"

namespace retick {
namespace {

constexpr std::int64_t real_time_delay_ticks = 10;
/// Nobody is waiting to see the effect, and so many ticks in flight outlast a round trip with its resends.
constexpr std::int64_t headless_delay_ticks = 600;
constexpr int ticks_per_bot_command = 30;

std::vector<Value> examples_of(const Scenario& scenario, const std::vector<Input>& script) {
    std::vector<Value> examples = scenario.build;
    for (const Input& input : script) examples.push_back(input.command);
    return examples;
}

}  // namespace

Voice::Voice(Session& session, const LockstepOptions& options, std::uint32_t peer, std::vector<Input> script)
    : simulation_(&session.simulation()),
      peer_(peer),
      delay_ticks_(options.delay_ticks.value_or(options.real_time ? real_time_delay_ticks : headless_delay_ticks)),
      promised_(simulation_->tick()),
      last_tick_(std::clamp(options.leave_tick.value_or(ticks_max), promised_, session.source().last_tick())),
      random_commands_(*simulation_, examples_of(session.source().scenario(), script)) {
    RETICK_ASSERT(delay_ticks_ >= 1 && delay_ticks_ <= ticks_in_flight_max, "the delay is out of range");
    if (options.bot) bot_.emplace(*options.bot, "lockstep bot");
    for (Input& input : script) {
        if (input.tick <= promised_) continue;
        input.command = checked(input.command);
        script_.push_back(std::move(input));
    }
}

Value Voice::checked(const Value& command) {
    Value result = simulation_->check_command(command);
    if (peer_ != 0 && packet::encoded_bytes(result) > packet::tick_bytes_max) {
        command.refuse(fmt::format("a guest's command may take {} bytes at most; split it", packet::tick_bytes_max));
    }
    return result;
}

void Voice::submit(const Value& command) {
    due_.push_back(checked(command));
}

void Voice::promise(std::int64_t sealed) {
    promised_ = std::max(promised_, std::min(sealed, last_tick_));
    const std::int64_t goal = std::min(simulation_->tick() + delay_ticks_, last_tick_);
    while (promised_ < goal && untaken_bytes_ < packet::guest_bytes_max / 4) fill_next_tick();
}

void Voice::fill_next_tick() {
    const std::int64_t tick = ++promised_;
    for (; !script_.empty() && script_.front().tick <= tick; script_.pop_front())
        due_.push_back(script_.front().command);
    if (bot_ && bot_->with(tick).below(ticks_per_bot_command) == 0) {
        const std::optional<Value> command = random_commands_.draw(bot_->with(tick).with(0));
        if (command && packet::encoded_bytes(*command) <= packet::tick_bytes_max) due_.push_back(*command);
    }
    // What a guest cannot fit into this tick waits for the next.
    for (std::size_t tick_bytes = 0; !due_.empty(); due_.pop_front()) {
        const std::size_t bytes = packet::encoded_bytes(due_.front());
        tick_bytes += bytes;
        if (peer_ != 0 && tick_bytes > packet::tick_bytes_max) break;
        untaken_bytes_ += bytes;
        untaken_.push_back({tick, peer_, sequence_++, std::move(due_.front())});
    }
}

std::vector<Input> Voice::take() {
    untaken_bytes_ = 0;
    return std::exchange(untaken_, {});
}

void Voice::leave() {
    end_at(promised_ + (due_.empty() ? 0 : 1));
}

}  // namespace retick
