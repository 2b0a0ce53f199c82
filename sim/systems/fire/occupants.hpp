#pragma once

#include "sim/systems/fire/effects.hpp"

namespace retick::fire {

/// Declares what fire keeps of things, and has it follow their matter into and out of the terrain.
void declare_things(Setup& setup, const Rules& rules);

/// Burns the things of all systems for one step, and lays their flames into `thing_flame`.
void step_things(Tick& tick, const Rules& rules, Effects& effects);

}  // namespace retick::fire
