#pragma once

// All that other modules may use of `hex`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/hex/board.hpp"
#include "sim/systems/hex/fields.hpp"

namespace retick::hex {

/// The hexagonal plane: see docs/hex.md.
SystemType system();

}  // namespace retick::hex
