#pragma once

#include "sim/systems/animals/ways.hpp"

namespace retick::animals {

/// A walker that stands square on level ground.
Gait standing(const Animal& animal, const Species& species);

/// Moves the legs, body, head and tail of a walker that has just moved, and turned by an angle. A planted foot never
/// moves: when its leg could no longer reach it, it is lifted early.
void stride(Animal& animal, Gait& gait, Fixed turned, const Turn& turn);

}  // namespace retick::animals
