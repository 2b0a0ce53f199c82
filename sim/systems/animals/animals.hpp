#pragma once

// All that other modules may use of `animals`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/animals/fields.hpp"

namespace retick::animals {

/// Animals that walk, fly and swim: see docs/animals.md.
SystemType system();

}  // namespace retick::animals
