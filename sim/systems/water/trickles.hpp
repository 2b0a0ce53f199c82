#pragma once

#include <span>
#include <vector>

#include "sim/systems/water/fields.hpp"

namespace retick::water {

/// Adds drops to those over one tile. Rain would make a tiny one at every ledge on every tick, so a tiny drop joins the
/// nearest in its column, if that is close and tiny too. Mass, its centre and momentum are kept, and no order matters.
void add_trickles(std::vector<Drop>& flying, std::span<const Drop> added);

}  // namespace retick::water
