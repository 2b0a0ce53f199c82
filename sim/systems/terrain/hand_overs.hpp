#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::terrain {

/// Answers Loosen, and takes each Deposit and Excavation, and each Detached that nobody else will.
void declare_hand_overs(Setup& setup);

}  // namespace retick::terrain
