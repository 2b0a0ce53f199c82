#pragma once

#include <cstdint>

#include "sim/space/fluids.hpp"
#include "sim/space/ground.hpp"
#include "sim/space/occupants.hpp"

// Who bears whom, as far as the bounds of things tell. See also Load.

namespace retick::space {

/// The materials of the terrain that give way under some load. A system that listens for a Load on the terrain adds
/// them to `Setup::registry`, and none is sent for a thing that stands on any other.
struct WeakGround {
    /// A bit for each.
    Materials::Set materials;
};

/// The force of the contacts on a thing in one tick, as a solver found it. Unlike a Load it includes blows, and the
/// push of what only leans on the thing. Bodies send it, and the thing's owner may listen for it.
struct Press {
    /// What is pressed.
    OccupantId target;
    /// Downwards, in millinewtons.
    std::int64_t down_mn = 0;
    /// From two opposite sides at once, such as a piston's and a wall's, in millinewtons.
    std::int64_t squeeze_mn = 0;
};

/// The space just under a box, as `Load::footprint` has it.
Aabb footprint_of(const Aabb& bounds);

/// The mass in grams of the solid things of other kinds that lie on one, with all that lies on those, less what
/// water bears. Each is shared among its supports by the area of contact.
std::int64_t mass_on(const Occupants& things, const Ground& ground, const Fluids& fluids, const Occupant& bearer);

}  // namespace retick::space
