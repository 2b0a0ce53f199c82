#pragma once

#include <vector>

#include "sim/systems/bodies/stage.hpp"
#include "sim/systems/bodies/stress.hpp"

namespace retick::bodies {

/// Adds what each contact and joint did in this substep to its bodies' loads, and lists the impacts.
void record_loads(const Rules& rules, Stage& stage);

/// Shares a body's loads between the cells of their patches.
std::vector<CellLoad> spread_loads(const Shape& shape, std::span<const Load> loads);

/// A body that broke did not stop what hit it. `borne` is, for each slot, the share of its loads that the body could
/// bear; each impact gets back the rest of its speed, by equal and opposite impulses.
void soften_impacts(const Rules& rules, Stage& stage, std::span<const Real> borne);

}  // namespace retick::bodies
