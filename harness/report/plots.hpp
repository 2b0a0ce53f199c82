#pragma once

#include <string>

#include "harness/golden/result.hpp"

namespace retick {

/// HTML for a bar of a run's ticks with its first bad one marked, then a plot of each probe and of the tick times.
/// Nothing for a result that has no series.
std::string timeline_and_plots(const CheckResult& result);

}  // namespace retick
