#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::sky {

/// Answers the contract's questions about weather and light.
void provide_medium(Setup& setup);

}  // namespace retick::sky
