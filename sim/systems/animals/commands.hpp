#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::animals {

void declare_commands(Setup& setup);
void declare_probes(Setup& setup);

}  // namespace retick::animals
