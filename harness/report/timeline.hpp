#pragma once

#include <string>

#include "harness/golden/result.hpp"

namespace retick {

/// Places a number from 0 to 100 between two others.
struct PercentAxis {
    double first = 0;
    double last = 0;

    double operator()(double value) const { return last > first ? 100 * (value - first) / (last - first) : 0; }
};

/// HTML for a bar of a run's ticks with each failure marked, and a list of those in order of tick. The bar is green
/// only as far as all was compared and right. A result that has no series gets the list alone.
std::string timeline_of(const CheckResult& result);

}  // namespace retick
