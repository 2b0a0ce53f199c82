#pragma once

#include <optional>

namespace retick::viewer {

/// Chooses what share of the window's width and height is rendered, so that frames keep coming.
class Resolution {
public:
    static constexpr double frame_budget_s = 1.0 / 20;
    /// A picture that holds still is sharpened for as long as a step should take less than this.
    static constexpr double sharpening_budget_s = 1;
    static constexpr double share_min = 0.2;

    /// With `fixed`, it always gives that.
    explicit Resolution(std::optional<double> fixed = {}) : fixed_(fixed), moving_(fixed.value_or(share_min)) {}

    /// For a picture that differs from the last.
    double for_change() const { return moving_; }
    /// For the same picture again. Nothing when it is as sharp as it will get.
    std::optional<double> for_sharpening() const;
    void took(double share, double seconds);

private:
    std::optional<double> fixed_;
    double moving_;
    double last_share_ = 1;
    double last_s_ = 0;
};

}  // namespace retick::viewer
