#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// `menagerie`: a sound system with a field of each of the five kinds, all of which change on every tick.
SystemType menagerie_system();

}  // namespace retick
