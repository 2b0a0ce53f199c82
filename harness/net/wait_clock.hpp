#pragma once

#include <algorithm>
#include <utility>

#include "harness/io/console.hpp"

namespace retick {

/// Counts the time in which its owner was listening, so that the owner's own pauses are not held against others.
class WaitClock {
public:
    /// Call it at each look for packets. Returns the real time since the last.
    double advance() {
        constexpr double step_max_s = 0.25;
        const double step_s = std::exchange(since_look_, {}).seconds();
        seconds_ += std::min(step_s, step_max_s);
        return step_s;
    }
    double seconds() const { return seconds_; }

private:
    Stopwatch since_look_;
    double seconds_ = 0;
};

}  // namespace retick
