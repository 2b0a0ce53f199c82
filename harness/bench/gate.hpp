#pragma once

#include <functional>
#include <string>

#include "harness/bench/statistics.hpp"
#include "harness/io/json.hpp"

namespace retick {

struct GateOptions {
    /// A slowdown up to this share passes, however sure it is.
    double tolerance = 0.03;
    int pairs_max = 160;
};

struct GateVerdict {
    /// Our time over theirs.
    Ratio ratio;
    int pairs = 0;
    /// Sure to be beyond the tolerance.
    bool slower = false;
    /// False when the pairs ran out while both no slowdown and a large one were still possible.
    bool conclusive = false;
};

/// Times two programs in turn until it is clear whether ours is slower. Each function makes a run and returns its time.
GateVerdict run_gate(const std::function<double()>& ours, const std::function<double()>& theirs,
                     const GateOptions& options);

/// What `COMMAND run ARGUMENTS --json` prints, run through the shell. Throws EnvironmentError.
Json run_other_program(const std::string& command, const std::string& arguments);

}  // namespace retick
