#pragma once

#include "sim/systems/bodies/shape.hpp"
#include "sim/systems/bodies/touch.hpp"

namespace retick::bodies {

/// A ramp collides as one convex wedge if its top is flat, and else as one under each of its two triangles.
int wedge_count(terrain::Ramp ramp);

/// As `touch_boxes`, between a box and one wedge of a ramp of the terrain. `offset` leads from the centre of the ramp's
/// box to the other's.
bool touch_wedge(const Encounter& encounter, const Vector& offset, const Vector& half, const Ground& ground,
                 const CollisionBox& ramp, int wedge, Touch& touch);

}  // namespace retick::bodies
