#pragma once

#include "sim/systems/bodies/stage.hpp"

// Foliage has no contacts. A crown that meets the ground gives way, until it bears the weight or its wood touches.

namespace retick::bodies {

/// For a tree that has just been cut loose, and is not yet turned: starts it toppling about its foot, as the last
/// fibres of a cut do, towards the side on which it is heavier. It leaves any other body as it is.
void start_toppling(const Rules& rules, const Shape& shape, Body& body);

/// After a substep's gravity: each of a body's `tips` that is in the ground lifts it and rubs, as bent twigs do.
void cushion_crown(const Rules& rules, const Ground& ground, Mover& mover);

/// Once the stage is saved: bends the foliage of bodies that have just fallen asleep out of the ground.
void bend_crowns(const Store& store, const Stage& stage);

}  // namespace retick::bodies
