#pragma once

#include <vector>

#include "sim/space/edit.hpp"
#include "sim/systems/terrain/crag.hpp"
#include "sim/systems/terrain/scenery.hpp"

namespace retick::terrain {

/// Throws InputError unless the key `props` of `terrain` is absent, or a table of how many there are of each prop.
void check_prop_counts(const Value& counts, const Scenery& scenery);

/// Strews props over level ground, clear of each other, the crag, the pond and the clearing. It warns of those for
/// which it finds no room.
std::vector<Patch> scatter_props(Tick& tick, const Value& counts, const Scenery& scenery, const Plan& plan,
                                 const Ground& ground, const Crag& crag);

}  // namespace retick::terrain
