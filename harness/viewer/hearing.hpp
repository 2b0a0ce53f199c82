#pragma once

#include <optional>
#include <utility>

#include "harness/sound/ear.hpp"
#include "harness/sound/synthesiser.hpp"

namespace retick::viewer {

/// Gathers the sound and the jolts of ticks, until the window passes them on to its devices.
class Hearing {
public:
    /// Listening has a cost, so the window says whether any device would be the better for it.
    bool is_wanted = false;
    bool is_muted = false;

    /// For when another simulation will be heard.
    void forget() { ear_.reset(); }
    /// Call it after each tick that is played, at so many times real time.
    void listen(Simulation& simulation, const Camera& camera, double speed);

    sound::Samples take_samples() { return std::exchange(samples_, {}); }
    /// The strongest since the last call, from 0 to 1.
    double take_jolt() { return std::exchange(jolt_, 0); }

private:
    std::optional<sound::Ear> ear_;
    sound::Synthesiser synthesiser_;
    sound::Samples samples_;
    double jolt_ = 0;
};

}  // namespace retick::viewer
