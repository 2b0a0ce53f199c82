#include "harness/bench/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace retick {
namespace {

constexpr double error_rate = 0.005;

double median_of_sorted(std::span<const double> sorted) {
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

/// How many of the lowest sums of signed ranks chance alone gives at most `error_rate` of the time.
std::size_t unlikely_rank_sums(std::size_t pairs) {
    std::vector<double> chance(pairs * (pairs + 1) / 2 + 1);
    chance[0] = 1;
    for (std::size_t rank = 1; rank <= pairs; ++rank) {
        for (std::size_t sum = chance.size(); sum-- > 0;)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
    std::size_t count = 0;
    double tail = chance[0];
    while (tail <= error_rate) tail += chance[++count];
    return count;
}

}  // namespace

Spread Spread::of(std::vector<double> values) {
    std::ranges::sort(values);
    Spread spread{.median = median_of_sorted(values), .min = values.front(), .max = values.back()};
    for (double& value : values) value = std::abs(value - spread.median);
    std::ranges::sort(values);
    spread.deviation = median_of_sorted(values);
    return spread;
}

Ratio Ratio::of(std::span<const double> pair_ratios) {
    std::vector<double> means;
    for (std::size_t first = 0; first < pair_ratios.size(); ++first) {
        for (const double second : pair_ratios.subspan(first)) means.push_back(std::sqrt(pair_ratios[first] * second));
    }
    std::ranges::sort(means);
    const std::size_t outside = unlikely_rank_sums(pair_ratios.size());
    if (outside == 0) return {median_of_sorted(means), 0, std::numeric_limits<double>::infinity()};
    return {median_of_sorted(means), means[outside - 1], means[means.size() - outside]};
}

}  // namespace retick
