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
/// With so much unsealed a guest stops running ahead, which leaves most of its room to any one tick.
constexpr std::size_t ahead_bytes_max = packet::unsealed_bytes_max / 8;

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
      given_(std::ssize(script)),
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
    if (peer_ != 0 && packet::encoded_bytes(result) > packet::command_bytes_max) {
        command.refuse(fmt::format("a guest's command may take {} bytes at most; split it", packet::command_bytes_max));
    }
    return result;
}

void Voice::submit(const Value& command) {
    improvise(checked(command), promised_ + 1);
    takeover_.follow(due_.back());
}

void Voice::improvise(Value command, std::int64_t tick) {
    due_.push_back(std::move(command));
    ++given_;
    scripted_until_ = std::min(scripted_until_, tick - 1);
}

void Voice::promise(std::int64_t sealed) {
    promised_ = std::max(promised_, std::min(sealed, last_tick_));
    const std::int64_t goal = std::min(simulation_->tick() + delay_ticks_, last_tick_);
    // The tick that all are waiting for is never held back.
    while (promised_ < goal && (unsealed_bytes_ < ahead_bytes_max || promised_ <= sealed)) fill_next_tick();
}

void Voice::fill_next_tick() {
    const std::int64_t tick = ++promised_;
    for (; !script_.empty() && script_.front().tick <= tick; script_.pop_front()) {
        Value& command = due_.emplace_back(std::move(script_.front().command));
        if (takeover_.overrule(command)) scripted_until_ = std::min(scripted_until_, tick - 1);
    }
    if (bot_ && bot_->with(tick).below(ticks_per_bot_command) == 0) {
        const std::optional<Value> command = random_commands_.draw(bot_->with(tick).with(0));
        if (command && packet::encoded_bytes(*command) <= packet::command_bytes_max) improvise(*command, tick);
    }
    for (; !due_.empty(); due_.pop_front()) {
        if (peer_ != 0) {
            const std::size_t bytes = packet::encoded_bytes(due_.front());
            // What the host has no room for waits for the next tick.
            if (unsealed_bytes_ + bytes > packet::unsealed_bytes_max) break;
            unsealed_bytes_ += unsealed_.emplace_back(bytes);
        }
        untaken_.push_back({tick, peer_, sequence_++, std::move(due_.front())});
    }
}

std::vector<Input> Voice::take() {
    return std::exchange(untaken_, {});
}

void Voice::confirm(std::span<const Input> sealed) {
    for (const Input& input : sealed) {
        if (input.peer != peer_ || unsealed_.empty()) continue;
        unsealed_bytes_ -= unsealed_.front();
        unsealed_.pop_front();
    }
}

void Voice::leave() {
    end_at(promised_ + (due_.empty() ? 0 : 1));
}

}  // namespace retick
