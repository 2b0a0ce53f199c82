#pragma once

#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// Declares the ways in which others light fires and put them out: the command `ignite`, and the requests Heat and Wet.
/// The rules outlive the simulation's set-up.
void declare_ignition(Setup& setup, const Rules& rules);

}  // namespace retick::fire
