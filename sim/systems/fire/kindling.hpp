#pragma once

#include <functional>

#include "sim/space/requests.hpp"
#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// Heat from outside the fire.
struct Kindling {
    /// The voxels that it may reach.
    Box place;
    /// In the unit of `heat`.
    int gain = ignition_heat;
    /// Optional: whether it reaches the fuel in a voxel of the place, which is a thing's or the terrain's.
    std::function<bool(Int3 voxel, bool is_of_thing)> reaches;
    /// Optional: the one thing that it reaches, all over. The place is then ignored.
    space::OccupantId target;
    /// Whether it leaves out things of one cell. A blast throws those clear faster than they catch.
    bool spares_debris = false;
};

/// Heats the unlit fuel, of terrain and of things, that touches air and is out of the water. Says whether any caught.
bool kindle(Tick& tick, const Rules& rules, const Kindling& kindling);

/// The amount of a soaking is the share of the flames that go out, and of the heat that the unlit lose.
void douse(Tick& tick, const Rules& rules, const space::Wet& request);

}  // namespace retick::fire
