#pragma once

// All that other systems and presenters may use of `animals`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/animals/fields.hpp"
#include "sim/systems/animals/pose.hpp"
#include "sim/systems/animals/species.hpp"

namespace retick::animals {

/// Animals that walk, fly and swim: see docs/animals.md.
SystemType system();

}  // namespace retick::animals
