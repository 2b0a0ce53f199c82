#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "harness/golden/check.hpp"
#include "harness/golden/fresh_run.hpp"
#include "harness/run/expectations.hpp"

namespace retick {

/// What one check needs beyond the options that all share.
struct CheckRun {
    const CheckItem& item;
    const CheckOptions& options;
    std::span<const FreshRun> others;
    /// Where to record the run, if anywhere.
    std::optional<Path> recording;
    /// Is told of each tick before it runs, with the share of ticks that have run and the first whose hash has
    /// differed.
    std::function<void(std::int64_t tick, double done, std::optional<std::int64_t> first_difference)> before_tick;
    /// Is shown the expectations after each tick.
    std::function<void(const Expectations&)> after_expectations;
};

/// Fails the result for each of them that did.
void report_expectations(const Expectations& expectations, CheckResult& result);

/// Of its ticks, from 0 to 1.
double share_done(const Subject& subject);

/// Runs a scenario beside its goldens, or a replay beside its own hashes, in this process.
void check_in_this_process(const CheckRun& run, CheckResult& result);

}  // namespace retick
