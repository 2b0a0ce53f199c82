#pragma once

#include "sim/systems/hex/rules.hpp"

namespace retick::hex {

void declare_commands(Setup& setup, const Rules& rules);

}  // namespace retick::hex
