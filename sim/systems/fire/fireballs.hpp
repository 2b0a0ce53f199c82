#pragma once

#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// Has each Blast make a fireball.
void declare_fireballs(Setup& setup, const Rules& rules);

/// Lights what the craters of the latest blasts have laid bare, raises their smoke, and forgets those that have faded.
void step_fireballs(Tick& tick, const Rules& rules);

}  // namespace retick::fire
