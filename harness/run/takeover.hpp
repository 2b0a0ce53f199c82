#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// A person's hold on a player that a scenario also steers. The scenario's commands are replaced and not dropped, so
/// that a walk which it had begun still ends.
class Takeover {
public:
    /// Nobody has taken over.
    Takeover() = default;
    /// `at_rest` has one of each command that steers the player. Throws InputError for one that the systems refuse.
    Takeover(Simulation& simulation, std::span<const Value> at_rest) {
        for (const Value& command : at_rest) steering_.push_back(simulation.check_command(command));
    }

    /// Takes each checked command that the person gives.
    void follow(const Value& given) {
        if (Value* steering = steering_like(given)) *steering = given;
    }
    /// Turns a command of the scenario that steers the player into the person's last of that name. False for any other.
    bool overrule(Value& scripted) {
        const Value* steering = steering_like(scripted);
        if (steering != nullptr) scripted = *steering;
        return steering != nullptr;
    }

private:
    Value* steering_like(const Value& command) {
        const auto found = std::ranges::find_if(steering_, [&](const Value& each) {
            return each["do"] == command["do"] && each["player"] == command["player"];
        });
        return found != steering_.end() ? &*found : nullptr;
    }

    std::vector<Value> steering_;
};

}  // namespace retick
