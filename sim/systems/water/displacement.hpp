#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/engine/schedule/tick.hpp"
#include "sim/space/occupants.hpp"

// A thing in the water that is not moored takes up room in the spans under it: see `displaced`.

namespace retick::water {

/// A blast can leave thousands of chips afloat, which together displace next to nothing. Water takes no notice of them.
inline bool is_chip(const space::Occupant& thing) {
    const Vec3 size = thing.bounds.size();
    return !thing.is_solid && std::max({size.x, size.y, size.z}) <= Fixed::ratio(1, 2);
}

void declare_displacement(Setup& setup);

/// Brings `displaced` up to date for some things, and for all in the `remoored` boxes, and lets those that plunge in
/// splash. Returns those that have yet to settle.
std::vector<space::OccupantId> update_displacement(Tick& tick, const space::Occupants& occupants,
                                                   std::span<const space::OccupantId> ids,
                                                   std::span<const Box> remoored);

bool has_displacement(const View& view);
/// Appends the things of one kind that are in the water.
void add_displacing(Tick& tick, std::uint32_t kind, std::vector<space::OccupantId>& ids);

}  // namespace retick::water
