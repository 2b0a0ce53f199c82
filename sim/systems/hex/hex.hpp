#pragma once

// All that other systems and presenters may use of `hex`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/hex/backend.hpp"
#include "sim/systems/hex/fields.hpp"
#include "sim/systems/hex/rules.hpp"

namespace retick::hex {

/// The hexagonal plane: see docs/hex.md.
SystemType system();

}  // namespace retick::hex
