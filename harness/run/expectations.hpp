#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <string>
#include <utility>
#include <vector>

#include "harness/io/json.hpp"
#include "harness/scenario/scenario.hpp"
#include "harness/subject/subject.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

/// Checks a scenario's `[[expect]]` tables as the ticks go by, and keeps the first failure of each.
class Expectations {
public:
    struct Failure {
        const Expectation* expectation = nullptr;
        std::int64_t tick = 0;
        Decimal value;
    };

    /// The scenario outlives this.
    explicit Expectations(const Scenario& scenario);

    /// Call it after each tick, in order. It costs only the expectations that are due.
    void check(const Subject& subject);
    void check(const Simulation& simulation);

    /// In order of tick.
    const std::vector<Failure>& failures() const { return failures_; }
    /// `file:line: pond is 5.2 at tick 600, expected 6 to 9.5`
    std::string describe(const Failure& failure) const;
    Json failures_json() const;

private:
    template <class Measured>
    void check_due(const Measured& measured);

    /// A tick and the index of an expectation.
    using Due = std::pair<std::int64_t, std::size_t>;

    const Scenario* scenario_;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
    std::vector<Failure> failures_;
};

}  // namespace retick
