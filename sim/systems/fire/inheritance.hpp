#pragma once

#include "sim/space/occupants.hpp"
#include "sim/systems/fire/rules.hpp"

// Matter burns on when it changes owner. No owner says where its matter went, so fire looks for the same material at
// the same place.

namespace retick::fire {

/// Has flames follow terrain that falls as things, and things that settle as terrain.
void follow_hand_overs(Setup& setup, const Rules& rules);

/// Passes the warm cells that have left their things on to the fragments that were made of them. Afterwards every warm
/// thing is among the occupants.
void follow_fragments(Tick& tick, const space::Occupants& occupants);

}  // namespace retick::fire
