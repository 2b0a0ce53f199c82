#pragma once

#include "sim/systems/compounds/rules.hpp"

namespace retick::compounds {

void declare_commands(Setup& setup, const Rules& rules);

}  // namespace retick::compounds
