#pragma once

#include "sim/systems/hex/rules.hpp"

namespace retick::hex {

void declare_probes(Setup& setup, const Rules& rules);

}  // namespace retick::hex
