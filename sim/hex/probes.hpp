#pragma once

#include "sim/hex/rules.hpp"

namespace retick::hex {

void declare_probes(Setup& setup, const Rules& rules);

}  // namespace retick::hex
