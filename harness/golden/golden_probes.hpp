#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/golden/golden.hpp"
#include "harness/golden/probe_samples.hpp"
#include "harness/golden/result.hpp"

namespace retick {

/// Samples a scenario's probes as the ticks go by, and compares them with those in its folder of goldens.
class GoldenProbes {
public:
    /// `golden` is null if there is none. Throws InputError for damaged samples, unless they are `to_be_replaced`.
    GoldenProbes(const Subject& subject, const Path& folder, const Golden* golden, bool to_be_replaced);

    /// Call it after each tick.
    void sample_due();
    /// What the golden would keep of this run.
    ProbeSamples samples() const { return actual_.at(kept_ticks_); }

    /// Gives the result its changes, and its series the golden's curves.
    void describe(CheckResult& result) const;
    /// For a run whose hashes agree: fails it if its samples are missing, or differ all the same.
    void judge(CheckResult& result) const;
    /// Writes or removes the file, puts the record of it in `golden`, and says what it did. `old` is null if there is
    /// none.
    std::vector<std::string> accept(const Golden* old, Golden& golden) const;

private:
    const Subject* subject_;
    Path file_;
    bool is_missing_ = false;
    std::optional<ProbeSamples> expected_;
    std::set<std::int64_t> kept_ticks_;
    /// At those ticks, and at the golden's.
    ProbeSamples actual_;
};

/// Gives a result what differs between two runs' samples, and its series the curves of the first.
void add_changes(CheckResult& result, const ProbeSamples& before, const ProbeSamples& after, const Scenario& scenario);

/// Removes the samples in a golden's folder if it has a record of writing that text, and says whether it did.
bool remove_recorded_probes(const Golden& golden, const Path& folder);

}  // namespace retick
