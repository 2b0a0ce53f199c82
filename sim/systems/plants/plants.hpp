#pragma once

// All that other systems and presenters may use of `plants`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/plants/fields.hpp"
#include "sim/systems/plants/species.hpp"

namespace retick::plants {

/// Trees and the water in the soil: see docs/plants.md.
SystemType system();

}  // namespace retick::plants
