#pragma once

#include <span>
#include <vector>

#include "sim/space/requests.hpp"
#include "sim/systems/fire/effects.hpp"
#include "sim/systems/fire/figure.hpp"
#include "sim/systems/fire/glow.hpp"
#include "sim/systems/fire/wind.hpp"

namespace retick::fire {

/// One thing in one step of the fire.
struct ThingWork {
    const space::Occupant* occupant = nullptr;
    /// What fire keeps of it, before the step.
    std::span<const ThingCell> before;
    /// The voxels of `thing_flame` that its own flames are in, in order.
    std::vector<Int3> own_flames;
    /// Whether its owner takes away what has burnt.
    bool takes_burns = false;

    /// What fire keeps of it after the step.
    std::vector<ThingCell> after;
    std::vector<space::BurntCell> spent;
    /// Of a thing without a shape: so little is left that it is gone.
    bool has_burnt_out = false;
    Effects effects;
};

/// Steps one thing by the rule of the terrain's voxels. It reads only the state before the step, from any thread.
void burn_thing(const View& view, const Rules& rules, const Surroundings& surroundings, const Draughts& draughts,
                ThingWork& work);

}  // namespace retick::fire
