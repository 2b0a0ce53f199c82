#pragma once

#include "sim/space/fluids.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/bodies/stage.hpp"

// What acts steadily on bodies and debris from outside: water, wind, and the weight of other systems' things.

namespace retick::bodies {

/// The `support` of a piece of debris that lies afloat, and of one that lies on another system's thing. No body has
/// such an id.
inline constexpr RowId on_water = RowId{1} << 31;
inline constexpr RowId on_thing = on_water + 1;

void declare_outside(Setup& setup);

/// Takes up this tick's loads, and wakes the sleepers for which they, the water or the wind have changed.
void wake_for_outside(const Store& store, const space::Occupants& others);
/// Gives a stage that has just been loaded its accelerations and presses.
void act_from_outside(const Store& store, Stage& stage);
/// Once it is saved: notes what acts on the bodies that have just fallen asleep.
void note_outside(const Store& store, const Stage& stage);
/// Whether water bears all but a little of a body that sleeps.
bool lies_afloat(const Store& store, RowId id);
/// Whether the weight of another system's thing is on a body.
bool has_riders(const Store& store, RowId id);

/// In voxels and ticks.
space::FluidForces forces_on(const space::Fluids& fluids, const Rules& rules, const Piece& piece);
/// The solid thing that holds a point, or null.
const space::Occupant* thing_at(const space::Occupants& others, const Vector& point);

}  // namespace retick::bodies
