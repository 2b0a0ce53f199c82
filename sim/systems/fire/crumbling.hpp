#pragma once

#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// Has the terrain that fire has just charred crumble where it holds water back, or bears more than it can.
void declare_crumbling(Setup& setup, const Rules& rules);

}  // namespace retick::fire
