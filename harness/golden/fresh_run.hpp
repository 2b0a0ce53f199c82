#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "harness/golden/check.hpp"
#include "harness/golden/golden.hpp"
#include "harness/golden/probe_samples.hpp"
#include "harness/io/child.hpp"

namespace retick {

/// The hidden command that is the other end of a FreshRun.
inline constexpr std::string_view fresh_run_command = "check-run";

/// A run of a scenario by this program started anew. Its addresses are its own, which a fork's are not.
class FreshRun {
public:
    struct Answer {
        Golden golden;
        ProbeSamples probes;
    };

    /// It leaves what it would make golden in the file `answer`.
    explicit FreshRun(Path answer) : answer_(std::move(answer)) {}

    Launch launch(const CheckItem& item, const CheckOptions& options) const;
    void end(const ChildResult& child);

    /// Whether it reached its last tick.
    bool finished() const { return problem_.empty(); }
    /// Only when it has finished.
    Answer answer() const;
    /// Fails the result unless this run gave the same. Throws EnvironmentError when the machine failed it.
    void compare(const Answer& ours, CheckResult& result) const;

private:
    Path answer_;
    std::string problem_;
    bool machine_failed_ = false;
};

/// Runs a scenario, and writes the answer.
void answer_fresh_run(const CheckItem& item, const CheckOptions& options, const Path& answer);

/// Returns once a system that reads the clock in whole seconds would see another time than it does now.
void wait_for_another_second();

/// A golden that could not be read back must not be written. Throws InputError when one of so many bytes, or else the
/// shortest that this run could have, is too large.
void require_golden_to_fit(const Subject& subject, std::uint64_t bytes = 0);

}  // namespace retick
