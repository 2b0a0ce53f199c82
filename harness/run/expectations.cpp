#include "harness/run/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/console.hpp"

namespace retick {
namespace {

std::string bounds_of(const Expectation& expectation) {
    if (!expectation.max) return "at least " + expectation.min->to_string();
    if (!expectation.min) return "at most " + expectation.max->to_string();
    if (expectation.min == expectation.max) return expectation.min->to_string();
    return fmt::format("{} to {}", expectation.min->to_string(), expectation.max->to_string());
}

}  // namespace

Expectations::Expectations(const Scenario& scenario) : scenario_(&scenario) {
    for (std::size_t index = 0; index < scenario.expectations.size(); ++index)
        due_.emplace(scenario.expectations[index].ticks.first, index);
}

template <class Measured>
void Expectations::check_due(const Measured& measured) {
    const std::int64_t now = measured.tick();
    while (!due_.empty() && due_.top().first <= now) {
        const auto [tick, index] = due_.top();
        due_.pop();
        const Expectation& expectation = scenario_->expectations[index];
        const std::int64_t step = expectation.ticks.step;
        if (tick == now) {
            const Decimal value = measured.measure(scenario_->probes[expectation.probe].probe);
            if (value < expectation.min.value_or(value) || value > expectation.max.value_or(value)) {
                failures_.push_back({&expectation, now, value});
                continue;
            }
        }
        // A run that begins in the middle has passed over some ticks.
        const std::int64_t next = tick + std::max<std::int64_t>(divide_up(now - tick, step), 1) * step;
        if (next <= expectation.ticks.last) due_.emplace(next, index);
    }
}

void Expectations::check(const Subject& subject) {
    check_due(subject);
}

void Expectations::check(const Simulation& simulation) {
    check_due(simulation);
}

std::string Expectations::describe(const Failure& failure) const {
    const Expectation& expectation = *failure.expectation;
    return located(fmt::format("{} is {} at tick {}, expected {}", scenario_->probes[expectation.probe].name,
                               failure.value.to_string(), failure.tick, bounds_of(expectation)),
                   expectation.origin);
}

Json Expectations::failures_json() const {
    Json list = Json::list();
    for (const Failure& failure : failures_) {
        list.append(Json::object({{"probe", scenario_->probes[failure.expectation->probe].name},
                                  {"tick", failure.tick},
                                  {"value", failure.value},
                                  {"min", failure.expectation->min},
                                  {"max", failure.expectation->max},
                                  {"message", describe(failure)}}));
    }
    return list;
}

}  // namespace retick
