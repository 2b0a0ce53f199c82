#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::plants {

/// Declares `plant`, `sow` and `plant_model`.
void declare_commands(Setup& setup);

}  // namespace retick::plants
