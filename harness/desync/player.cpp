#include "harness/desync/player.hpp"

#include <array>

namespace retick {
namespace {

constexpr int verbs_to_try = 3;
constexpr int tries_for_each_verb = 6;
/// One command in this many is wild, and is given whatever it does.
constexpr int commands_for_each_wild = 10;

std::vector<Value> commands_of(const Scenario& scenario) {
    std::vector<Value> commands = scenario.build;
    for (const Input& input : scenario.inputs) commands.push_back(input.command);
    return commands;
}

}  // namespace

Player::Player(Subject& subject, std::uint64_t seed, MayRehearse may_rehearse)
    : subject_(&subject),
      dice_(subject.vocabulary(), commands_of(subject.scenario())),
      random_(seed, "fuzz"),
      may_rehearse_(std::move(may_rehearse)) {
    // Some bugs show only when a verb is rare or is given again and again, so each run has its own favourites.
    constexpr std::array weights{1, 1, 4, 12};
    for (const Signature& verb : dice_.verbs()) {
        deck_.insert(deck_.end(), weights.at(Random(seed, verb.name).below(weights.size())), &verb);
        tallies_[verb.name] = {};
    }
}

std::vector<Input> Player::next_inputs() {
    const std::int64_t tick = subject_->next_tick();
    const Random random = random_.with(tick);
    std::vector<Value> commands;
    for (const Input& input : subject_->scenario().inputs_at(tick)) commands.push_back(input.command);
    // Most ticks have none, so that what a command starts has time to unfold.
    constexpr std::array<int, 16> counts{1, 1, 3};
    for (int left = deck_.empty() ? 0 : counts.at(random.below(counts.size())); left > 0; --left) {
        add_command(commands, random.with(left));
    }
    std::vector<Input> inputs;
    for (Value& command : commands) {
        inputs.push_back({tick, 0, static_cast<std::uint32_t>(inputs.size()), std::move(command)});
    }
    return inputs;
}

void Player::add_command(std::vector<Value>& commands, Random random) {
    if (!may_rehearse_(rehearsals_++)) return;
    const bool is_blind = subject_->cannot(Ability::rehearse).has_value();
    const std::uint64_t without = is_blind ? 0 : subject_->rehearse(commands);
    const bool is_wild = random.below(commands_for_each_wild) == 0;
    for (int attempt = 0; attempt < verbs_to_try * tries_for_each_verb; ++attempt) {
        const Signature& verb = *deck_[random.with(-1 - attempt / tries_for_each_verb).below(deck_.size())];
        std::optional<Value> command = dice_.draw(verb, random.with(attempt),
                                                  is_wild ? RandomCommands::Reach::wild : RandomCommands::Reach::usual);
        if (!command) continue;
        commands.push_back(std::move(*command));
        const bool is_effective =
            !is_blind && (!may_rehearse_(rehearsals_++) || subject_->rehearse(commands) != without);
        if (is_effective || is_wild || is_blind) {
            ++tallies_[verb.name].given;
            tallies_[verb.name].effective += is_effective ? 1 : 0;
            return;
        }
        commands.pop_back();
    }
}

}  // namespace retick
