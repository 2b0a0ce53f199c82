#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "harness/io/json.hpp"
#include "harness/scenario/scenario.hpp"
#include "harness/subject/subject.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// Throws the InputError for a probe that named nothing in all of a run. `kind` is such as "body".
[[noreturn]] void refuse_name(const NamedProbe& probe, std::string_view kind, const Scenario& scenario);

/// Checks a scenario's `[[expect]]` tables as the ticks go by, and keeps the first failure of each.
class Expectations {
public:
    struct Failure {
        const Expectation* expectation = nullptr;
        std::int64_t tick = 0;
        Decimal value;
        /// Whether what the probe names did not exist at that tick.
        bool is_absent = false;
    };

    /// The scenario outlives this.
    explicit Expectations(const Scenario& scenario);

    /// Call it after each tick, in order. It costs only the expectations that are due, and the probes whose things have
    /// yet to appear. At the last tick it throws InputError for a probe that named nothing in all the run.
    void check(const Subject& subject);
    void check(const Simulation& simulation);
    /// In place of `check`, for a tick before those that are judged: it only notes which names exist.
    void pass_over(const Simulation& simulation);

    /// In order of tick.
    const std::vector<Failure>& failures() const { return failures_; }
    /// `file:line: pond is 5.2 at tick 600, expected 6 to 9.5`
    std::string describe(const Failure& failure) const;
    Json failures_json() const;
    /// How many have not been tested at any tick so far, with those that the scenario has lost.
    std::int64_t skipped() const;
    /// A line for each probe that has named nothing so far.
    std::vector<std::string> unmet_names() const;

private:
    template <class Measured>
    void check_due(const Measured& measured);

    template <class Measured>
    void look_for_names(const Measured& measured);

    /// A probe whose thing has not been seen.
    struct Unmet {
        const NamedProbe* probe = nullptr;
        /// Such as "body".
        std::string kind;
    };
    /// A tick and the index of an expectation.
    using Due = std::pair<std::int64_t, std::size_t>;

    const Scenario* scenario_;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
    std::vector<Failure> failures_;
    std::vector<bool> tested_;
    std::vector<Unmet> unmet_;
    /// The first tick that it saw.
    std::optional<std::int64_t> began_;
};

}  // namespace retick
