#pragma once

// All that other systems and presenters may use of `compounds`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/compounds/fields.hpp"

namespace retick::compounds {

/// A pond of compounds and microbes: see docs/compounds.md.
SystemType system();

}  // namespace retick::compounds
