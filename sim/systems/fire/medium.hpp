#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::fire {

/// Answers the contract's questions about flames, heat and smoke.
void provide_medium(Setup& setup);

}  // namespace retick::fire
