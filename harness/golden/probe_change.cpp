#include "harness/golden/probe_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/golden/probe_samples.hpp"

namespace retick {
namespace {

/// The one that its digits parse to, so that JSON shows those digits.
double nearest_double(Decimal number) {
    return Json(number).number();
}

double gap_of(const ProbeChange::Sample& sample) {
    return std::abs(sample.after - sample.before);
}

Json sample_json(const ProbeChange::Sample& sample) {
    return Json::object({{"tick", sample.tick}, {"before", sample.before}, {"after", sample.after}});
}

ProbeChange::Sample sample_from(const Json& json) {
    return {json["tick"].integer(), json["before"].number(), json["after"].number()};
}

void add_bounds(ProbeChange& change, const Scenario& scenario) {
    for (const Expectation& expectation : scenario.expectations) {
        if (scenario.probes[expectation.probe].name != change.probe || !expectation.ticks.contains(change.shown.tick))
            continue;
        if (expectation.min) change.min = std::max(nearest_double(*expectation.min), change.min.value_or(-HUGE_VAL));
        if (expectation.max) change.max = std::min(nearest_double(*expectation.max), change.max.value_or(HUGE_VAL));
    }
}

}  // namespace

std::pair<std::string, std::string> ProbeChange::Sample::rounded() const {
    constexpr int places_max = 9;
    const double size = std::max(std::abs(before), std::abs(after));
    const bool is_whole = before == std::floor(before) && after == std::floor(after);
    int places = is_whole ? 0 : std::clamp(2 - static_cast<int>(std::floor(std::log10(size))), 0, places_max);
    // Two numbers that merely round apart would look further apart than they are.
    while (places < places_max && before != after && gap_of(*this) * std::pow(10.0, places) < 0.999) ++places;
    return {fmt::format("{:.{}f}", before, places), fmt::format("{:.{}f}", after, places)};
}

std::string ProbeChange::bounds_note() const {
    if (!min && !max) return {};
    const auto holds = [&](double value) { return value >= min.value_or(value) && value <= max.value_or(value); };
    const std::string bounds = min && max
                                   ? (min == max ? fmt::format("{}", *min) : fmt::format("within {} to {}", *min, *max))
                               : min ? fmt::format("at least {}", *min)
                                     : fmt::format("at most {}", *max);
    if (!holds(shown.after)) return "not " + bounds;
    return holds(shown.before) ? "still " + bounds : bounds;
}

bool ProbeChange::peaked() const {
    return gap_of(largest) > 2 * gap_of(shown);
}

std::string ProbeChange::describe() const {
    const auto words = [](const Sample& sample) {
        const auto [before, after] = sample.rounded();
        return fmt::format("{} -> {} at tick {}", before, after, sample.tick);
    };
    std::string text = words(shown);
    if (min || max) text += ", " + bounds_note();
    if (peaked()) text += "; on the way " + words(largest);
    return redefined ? text + "; its keys changed" : text;
}

Json ProbeChange::to_json() const {
    return Json::object({{"probe", probe},
                         {"tick", shown.tick},
                         {"before", shown.before},
                         {"after", shown.after},
                         {"min", min},
                         {"max", max},
                         {"first_tick", first_tick},
                         {"largest", sample_json(largest)},
                         {"share", share},
                         {"redefined", redefined}});
}

ProbeChange ProbeChange::from_json(const Json& json) {
    const auto bound = [&](const char* key) {
        return json[key].is_null() ? std::nullopt : std::optional(json[key].number());
    };
    return {json["probe"].text(),
            sample_from(json),
            sample_from(json["largest"]),
            json["first_tick"].integer(),
            json["share"].number(),
            json["redefined"].flag(),
            bound("min"),
            bound("max")};
}

std::vector<ProbeChange> changes_between(const ProbeSamples& before, const ProbeSamples& after,
                                         const Scenario& scenario) {
    const ProbeSamples then = before.at({after.ticks.begin(), after.ticks.end()});
    const ProbeSamples now = after.at({before.ticks.begin(), before.ticks.end()});
    std::vector<ProbeChange> changes;
    for (const ProbeSamples::Curve& curve : now.curves) {
        const ProbeSamples::Curve* old = then.find(curve.name);
        if (old == nullptr || old->values == curve.values) continue;
        ProbeChange& change =
            changes.emplace_back(ProbeChange{.probe = curve.name, .redefined = old->tag != curve.tag});
        change.first_tick = now.ticks[std::ranges::mismatch(curve.values, old->values).in1 - curve.values.begin()];
        double size = 0;
        for (std::size_t index = 0; index < now.ticks.size(); ++index) {
            change.shown = {now.ticks[index], nearest_double(old->values[index]), nearest_double(curve.values[index])};
            if (gap_of(change.shown) >= gap_of(change.largest)) change.largest = change.shown;
            size = std::max({size, std::abs(change.shown.before), std::abs(change.shown.after)});
        }
        if (curve.values.back() == old->values.back()) change.shown = change.largest;
        change.share = gap_of(change.largest) / size;
        add_bounds(change, scenario);
    }
    return changes;
}

}  // namespace retick
