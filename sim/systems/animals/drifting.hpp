#pragma once

#include "sim/space/requests.hpp"
#include "sim/systems/animals/ways.hpp"

// Animals that are moved against their will: by a blast, a fall, a flood, a gale or a thing.

namespace retick::animals {

/// In voxels a tick.
inline constexpr Fixed thrown_speed_max = Fixed::whole(4);

/// The box around an animal.
space::Aabb bounds_of(const Animal& animal, const Species& species);

/// Throws an animal, which then flees from where the push came.
void throw_animal(Tick& tick, RowId id, const space::Impulse& impulse);

/// Whether water or wind takes a standing walker off its feet.
bool is_swept_away(const Animal& animal, const Turn& turn);

/// Takes a walker that is adrift through one tick. It flies, slides, floats and paddles, until it can stand.
void tumble(Animal& animal, const Turn& turn);

/// Lifts an animal on to a thing that it has sunk into by no more than `step` voxels. It needs `height` voxels of room
/// there. False if it stays where it is.
bool climb_on(Animal& animal, const space::Occupant& thing, int step, int height, const Turn& turn);

/// Moves an animal that is `height` voxels tall towards the nearest side of a thing that it is in. False if the terrain
/// and other things leave it no way out.
bool squeeze_out(Animal& animal, const space::Occupant& thing, int height, const Turn& turn);

/// Slows a flier or a swimmer that is adrift. It is false once the animal is its own master again.
bool reel(Animal& animal, const Species& species);

/// As much of a current or a wind as an animal cannot make up for at a speed. All are in voxels a tick.
Vec3 leeway(Vec3 flow, Fixed speed);

}  // namespace retick::animals
