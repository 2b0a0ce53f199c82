#pragma once

#include "sim/compounds/rules.hpp"

namespace retick::compounds {

void declare_commands(Setup& setup, const Rules& rules);

}  // namespace retick::compounds
