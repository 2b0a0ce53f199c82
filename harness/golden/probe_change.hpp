#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/io/json.hpp"

namespace retick {

struct ProbeSamples;
struct Scenario;

/// How one probe differs from its golden.
struct ProbeChange {
    struct Sample {
        std::int64_t tick = 0;
        double before = 0;
        double after = 0;

        /// Both numbers, with three digits or as many more as tell them apart.
        std::pair<std::string, std::string> rounded() const;
    };

    std::string probe;
    /// At the last tick that both runs have, or if they agree there, where they differ most.
    Sample shown;
    Sample largest;
    /// The first sample that differs.
    std::int64_t first_tick = 0;
    /// The largest difference, as a share of the largest value that the probe had in either run: 0 to 2.
    double share = 0;
    /// Whether its keys in the scenario are not those that the golden was made with.
    bool redefined = false;
    /// What the scenario expects of it at the tick that is shown.
    std::optional<double> min;
    std::optional<double> max;

    /// `still within 6 to 9.5`, or nothing where nothing is expected.
    std::string bounds_note() const;
    /// `6.82 -> 7.40 at tick 600, still within 6 to 9.5`
    std::string describe() const;
    /// Whether the difference on the way was so much larger that a reader should be told.
    bool peaked() const;

    Json to_json() const;
    static ProbeChange from_json(const Json& json);
};

/// The probes that both have, and that differ at a tick that both have, in the order of the scenario.
std::vector<ProbeChange> changes_between(const ProbeSamples& before, const ProbeSamples& after,
                                         const Scenario& scenario);

}  // namespace retick
