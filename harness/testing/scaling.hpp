#pragma once

#include <string>

#include "harness/io/json.hpp"

namespace retick {

struct Scale {
    int ticks = 0;
    int inputs = 0;
    /// Each is 64 voxels square.
    int plots = 0;
};

/// A scenario of like plots in the rain, each with a basin that floods, a grass fire, a tree, a crate and birds.
/// Its inputs are spread evenly over the ticks and the plots, and so are its expectations.
std::string scaled_scenario(const Scale& scale);

/// The greatest growth of any one of the `counters` of `run --json`, of those that the smaller run has.
double work_ratio(const Json& smaller, const Json& larger);

}  // namespace retick
