#include "harness/viewer/game.hpp"

#include <algorithm>

#include "harness/io/console.hpp"

namespace retick::viewer {
namespace {

/// The longest that ticks may keep the window waiting.
constexpr double work_max_s = 0.1;
/// A longer gap is a stall, and is not made up for.
constexpr double elapsed_max_s = 0.5;

}  // namespace

void Pace::set_speed(double speed) {
    speed_ = std::clamp(speed, speed_min, speed_max);
}

void Pace::run(double elapsed_s, const std::function<void()>& run_tick) {
    ticks_due_ += std::min(elapsed_s, elapsed_max_s) * speed_ * ticks_per_second;
    for (const Stopwatch work; ticks_due_ >= 1 && !paused;) {
        run_tick();
        ticks_due_ -= 1;
        if (work.seconds() > work_max_s) break;
    }
    if (ticks_due_ >= 1) ticks_due_ = 0;
}

}  // namespace retick::viewer
