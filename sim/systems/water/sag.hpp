#pragma once

#include <span>

#include "sim/engine/schedule/setup.hpp"
#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/rules.hpp"

// The rule takes a pool's whole weight to rest on its floor, and so would let a tall block of water, or a pool whose
// bed is dug away, come down faster than it could fall. Such water sags instead: see `Sag`.

namespace retick::water {

void declare_sag(Setup& setup);

/// Has the next step look for tall blocks of water in and beside the columns of some boxes.
void note_disturbed(Tick& tick, std::span<const Box> boxes);

/// Finds those blocks, and lets all that sags fall for a tick. The spans must be up to date.
void let_sag(Tick& tick, const Rules& rules);

/// Water in free fall weighs nothing, so standing water beside it would push in underneath and lift it for nothing.
/// This makes it weigh at least as much as that water bears. Call it last before the flow.
void bear_sags(Tick& tick);

}  // namespace retick::water
