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

void Expectations::check(const Simulation& simulation) {
    for (const Expectation& expectation : scenario_->expectations) {
        if (!expectation.ticks.contains(simulation.tick())) continue;
        if (std::ranges::count(failures_, &expectation, &Failure::expectation) > 0) continue;
        const Decimal value = simulation.measure(scenario_->probes[expectation.probe].probe);
        if (value < expectation.min.value_or(value) || value > expectation.max.value_or(value)) {
            failures_.push_back({&expectation, simulation.tick(), value});
        }
    }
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
