#pragma once

#include <span>
#include <vector>

namespace retick {

/// The middle of some timings and how far they scatter, both of which shrug off a few runs that were disturbed.
struct Spread {
    double median = 0;
    /// The median distance from the median.
    double deviation = 0;
    double min = 0;
    double max = 0;

    /// There is at least one value.
    static Spread of(std::vector<double> values);
};

/// How many times as long one program takes as another, and the bounds within which the true ratio lies.
struct Ratio {
    double estimate = 1;
    double low = 0;
    double high = 0;

    /// From the ratios of runs made in pairs: the Hodges-Lehmann estimate of their logarithms, with the interval of
    /// Wilcoxon's signed-rank test. It assumes only that noise strikes either side of a pair alike. Each bound is wrong
    /// at most once in 200 times; with too few pairs for that, they are 0 and infinity.
    static Ratio of(std::span<const double> pair_ratios);
};

}  // namespace retick
