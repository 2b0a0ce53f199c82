#pragma once

#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/space/occupant.hpp"
#include "sim/systems/water/survey.hpp"

namespace retick::water {

/// Throws up the water around things that plunge into it.
class Splashes {
public:
    explicit Splashes(Tick& tick) : tick_(&tick) {}

    /// A thing has come to displace `gain` more in this tick, in water at `level`. Both are in `voxel_units`.
    void add(const space::Occupant& thing, std::int32_t level, std::int64_t gain);
    /// Takes the water from the pools, and lets it fly.
    void throw_up();

private:
    Tick* tick_;
    /// Each starts in the pool that gives it, and is as large as that can give.
    std::vector<Drop> wanted_;
};

/// Lets a `space::Blast` drive the water away, and throw some of it up.
void hear_blasts(Setup& setup, const Survey& survey);

}  // namespace retick::water
