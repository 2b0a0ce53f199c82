#pragma once

#include "harness/golden/scenario_check.hpp"
#include "harness/run/timings.hpp"

namespace retick {

/// A replay is its own golden: it holds the hashes, and its keyframes tell what the probes read.
Timings check_replay(const CheckRun& run, CheckResult& result);

}  // namespace retick
