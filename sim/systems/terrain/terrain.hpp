#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/space/hand_overs.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/terrain/parameters.hpp"
#include "sim/systems/terrain/survey.hpp"

// The terrain's fields, edits and hand-overs are part of the contract, and so lie in sim/space.

namespace retick::terrain {

/// The voxels that hold still, and the commands that shape them. It is always on.
SystemType system();

}  // namespace retick::terrain
