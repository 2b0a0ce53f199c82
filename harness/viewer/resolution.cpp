#include "harness/viewer/resolution.hpp"

#include <algorithm>
#include <cmath>

namespace retick::viewer {
namespace {

/// A picture whose size changed with every frame would shimmer.
constexpr double change_min = 0.1;
constexpr double growth_max = 1.25;

}  // namespace

std::optional<double> Resolution::for_sharpening() const {
    const double affordable = last_share_ * std::sqrt(sharpening_budget_s / last_s_);
    const double share = std::min({1.0, 2 * last_share_, affordable});
    const bool is_worth_it = share > last_share_ * growth_max || (share == 1 && last_share_ < 1);
    return is_worth_it && !fixed_ ? std::optional(share) : std::nullopt;
}

void Resolution::took(double share, double seconds) {
    last_share_ = share;
    last_s_ = seconds;
    // The cost of a frame goes with its area.
    const double change = std::min(std::sqrt(frame_budget_s / seconds), growth_max);
    if (!fixed_ && share == moving_ && std::abs(change - 1) > change_min) {
        moving_ = std::clamp(moving_ * change, share_min, 1.0);
    }
}

}  // namespace retick::viewer
