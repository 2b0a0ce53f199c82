#pragma once

// All that other systems and presenters may use of `learning`.

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/learning/fields.hpp"
#include "sim/systems/learning/status.hpp"

namespace retick::learning {

/// Trains three networks on what the exact solvers of `bodies` find, and can answer in their place: see
/// docs/learning.md.
SystemType system();

}  // namespace retick::learning
