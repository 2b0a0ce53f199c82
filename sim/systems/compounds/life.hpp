#pragma once

#include "sim/systems/compounds/clouds.hpp"

namespace retick::compounds {

/// The sun's light, or the steady light of a world without a sky.
Fixed light_of(const View& view, const Rules& rules);

/// Moves each microbe by a tick of its velocity.
void swim(Tick& tick, const Rules& rules);

/// One step of the whole pond. Wherever microbes compete, the one with the lower id comes first.
void live(Tick& tick, const Rules& rules, const Habitat& dish);

}  // namespace retick::compounds
