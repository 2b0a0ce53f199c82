#pragma once

#include "sim/systems/plants/clock.hpp"
#include "sim/systems/plants/soil.hpp"

namespace retick::plants {

/// The share of the sun that reaches a voxel: all in the open, a quarter under a crown, and none under a roof.
Fixed light_at(const View& view, const space::Media& media, Int3 voxel);

/// The life of trees by the game's calendar. Each has a turn once in a game hour, in which it suffers or recovers,
/// follows the season, grows, and drops seeds, or else rots.
class Life {
public:
    /// `energy_per_voxel` is what a voxel of new growth takes from a tree's reserve, in `energy_units`.
    Life(Setup& setup, const Soil& soil, std::int64_t energy_per_voxel);

    void step(Tick& tick, const Clock& clock) const;

private:
    void live(Tick& tick, const Clock& clock, RowId id, int hours) const;

    const Soil* soil_;
    std::int64_t energy_per_voxel_;
};

}  // namespace retick::plants
