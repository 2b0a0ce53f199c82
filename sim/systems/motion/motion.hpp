#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/motion/fields.hpp"
#include "sim/systems/motion/kinds.hpp"

namespace retick::motion {

/// Moves entities, stacks them, and breaks what they overload. Each is an occupant of the kind "entity".
SystemType system();

}  // namespace retick::motion
