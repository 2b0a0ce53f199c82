#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::water {

/// Answers the contract's questions about water.
void provide_medium(Setup& setup);

}  // namespace retick::water
