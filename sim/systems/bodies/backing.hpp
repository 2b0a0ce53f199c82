#pragma once

#include <vector>

#include "sim/space/occupants.hpp"

namespace retick::bodies {

/// What keeps a thing of another system from giving way along an axis, up it for a `sign` of 1 and down it for -1: the
/// things that stand in a row from that one, itself included, to the terrain, a wall or anything immovable. It is empty
/// if the way is free. `others` are the solid things of other systems.
std::vector<space::OccupantId> row_to_wall(const View& view, const space::Occupants& others,
                                           const space::Occupant& thing, int axis, int sign);

}  // namespace retick::bodies
