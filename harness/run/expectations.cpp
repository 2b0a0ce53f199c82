#include "harness/run/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/io/console.hpp"
#include "harness/run/missing_thing.hpp"
#include "harness/scenario/mentions.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

std::string bounds_of(const Expectation& expectation) {
    if (!expectation.max) return "at least " + expectation.min->to_string();
    if (!expectation.min) return "at most " + expectation.max->to_string();
    if (expectation.min == expectation.max) return expectation.min->to_string();
    return fmt::format("{} to {}", expectation.min->to_string(), expectation.max->to_string());
}

std::optional<std::string> absent_kind(const Subject& subject, const Value& probe) {
    return subject.missing(probe);
}

std::optional<std::string> absent_kind(const Simulation& simulation, const Value& probe) {
    return missing_thing(simulation, probe);
}

/// `the probe "speed" names the body "crtae"`
std::string naming(const NamedProbe& probe, std::string_view kind) {
    std::vector<std::string> names;
    for (const Value& name : names_in(probe.probe)) names.push_back(excerpt(name.to_string()));
    return fmt::format("the probe {} names the {} {}", toml_string(probe.name), kind,
                       names.empty() ? "of " + excerpt(probe.probe.to_string()) : join(names));
}

}  // namespace

void refuse_name(const NamedProbe& probe, std::string_view kind, const Scenario& scenario) {
    std::set<std::string> given;
    const auto take_name = [&](const Value& command) {
        if (command["name"].type() == Value::Type::text) given.insert(command["name"].text());
    };
    std::ranges::for_each(scenario.build, take_name);
    std::ranges::for_each(scenario.inputs, take_name, &Input::command);
    const std::vector<Value> names = names_in(probe.probe);
    const std::string mend = names.empty() || given.empty() || given.contains(names.front().text())
                                 ? "mend the name, or remove the probe"
                                 : suggestion(names.front().text(), std::vector(given.begin(), given.end()));
    const Origin& origin = names.empty() ? probe.probe.origin() : names.front().origin();
    throw InputError(fmt::format("{}, which exists at no tick of this run; {}", naming(probe, kind), mend),
                     origin.file().empty() ? scenario.origin : origin);
}

Expectations::Expectations(const Scenario& scenario) : scenario_(&scenario), tested_(scenario.expectations.size()) {
    for (const NamedProbe& probe : scenario.probes) unmet_.push_back({&probe});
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
            const Value& probe = scenario_->probes[expectation.probe].probe;
            const Decimal value = measured.measure(probe);
            tested_[index] = true;
            if (value < expectation.min.value_or(value) || value > expectation.max.value_or(value)) {
                failures_.push_back({&expectation, now, value, absent_kind(measured, probe).has_value()});
                continue;
            }
        }
        // A run that begins in the middle has passed over some ticks.
        const std::int64_t next = tick + std::max<std::int64_t>(divide_up(now - tick, step), 1) * step;
        if (next <= expectation.ticks.last) due_.emplace(next, index);
    }
}

template <class Measured>
void Expectations::look_for_names(const Measured& measured) {
    if (!began_) began_ = measured.tick();
    for (Unmet& unmet : unmet_) {
        const std::optional<std::string> kind = absent_kind(measured, unmet.probe->probe);
        unmet = kind ? Unmet{unmet.probe, *kind} : Unmet();
    }
    std::erase_if(unmet_, [](const Unmet& unmet) { return unmet.probe == nullptr; });
    if (measured.tick() != scenario_->ticks || *began_ > scenario_->first_tick()) return;
    for (const Unmet& unmet : unmet_) {
        if (!unmet.probe->may_name_nothing) refuse_name(*unmet.probe, unmet.kind, *scenario_);
    }
}

void Expectations::check(const Subject& subject) {
    check_due(subject);
    look_for_names(subject);
}

void Expectations::check(const Simulation& simulation) {
    check_due(simulation);
    look_for_names(simulation);
}

void Expectations::pass_over(const Simulation& simulation) {
    look_for_names(simulation);
}

std::int64_t Expectations::skipped() const {
    return scenario_->skipped_expectations + std::ranges::count(tested_, false);
}

std::vector<std::string> Expectations::unmet_names() const {
    std::vector<std::string> lines;
    for (const Unmet& unmet : unmet_)
        lines.push_back(naming(*unmet.probe, unmet.kind) + ", which exists at none of the ticks that were looked at");
    return lines;
}

std::string Expectations::describe(const Failure& failure) const {
    const Expectation& expectation = *failure.expectation;
    return located(fmt::format("{} is {} at tick {}, expected {}{}", scenario_->probes[expectation.probe].name,
                               failure.value.to_string(), failure.tick, bounds_of(expectation),
                               failure.is_absent ? "; what it names does not exist then" : ""),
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
