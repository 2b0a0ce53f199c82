#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/subject/subject.hpp"

namespace retick {

/// What a scenario's probes read at some of its ticks.
struct ProbeSamples {
    static constexpr int format_version = 1;
    /// Its name within a scenario's folder of goldens.
    static constexpr std::string_view file_name = "probes.txt";

    struct Curve {
        std::string name;
        /// Of the probe's keys. Two curves with other tags do not measure the same thing.
        std::uint32_t tag = 0;
        /// One for each of `ticks`.
        std::vector<Decimal> values;

        friend bool operator==(const Curve&, const Curve&) = default;
    };

    /// Rising.
    std::vector<std::int64_t> ticks;
    /// In the order of the scenario's probes.
    std::vector<Curve> curves;

    /// With no ticks yet.
    static ProbeSamples of(const Scenario& scenario);
    /// Throws InputError.
    static ProbeSamples parse(std::string_view text, const Origin& origin);
    std::string to_string() const;

    /// Measures every probe at the tick that ran last.
    void add(const Subject& subject);
    /// Those of its samples that are at these ticks.
    ProbeSamples at(const std::set<std::int64_t>& wanted) const;
    /// Null when it has none of that name.
    const Curve* find(const std::string& name) const;

    friend bool operator==(const ProbeSamples&, const ProbeSamples&) = default;
};

/// The ticks that a golden keeps: up to 40 round ones, the first and the last, and those at which frames are drawn and
/// expectations begin and end.
std::set<std::int64_t> ticks_to_sample(const Subject& subject);

}  // namespace retick
