#pragma once

#include <vector>

#include "sim/systems/bodies/stage.hpp"
#include "sim/systems/bodies/stress.hpp"

namespace retick::bodies {

/// Adds to a body's loads, and to their size.
void add_load(Mover& mover, const Load& load);
/// After a substep: adds what each joint did to its bodies' loads, and lists the impacts. Of contacts it adds only the
/// size, as most never have their stress solved.
void record_loads(const Rules& rules, Stage& stage, int step);
/// After the tick's last substep: adds the loads of contacts to the bodies whose slots are marked.
void add_contact_loads(const Rules& rules, Stage& stage, std::span<const std::uint8_t> is_wanted);

/// Shares a body's loads between the cells of their patches.
std::vector<CellLoad> spread_loads(const Shape& shape, std::span<const Load> loads);

/// A body that broke did not stop what hit it. `borne` is, for each slot, the share of its loads that the body could
/// bear; each impact gets back the rest of its speed, by equal and opposite impulses.
void soften_impacts(const Rules& rules, Stage& stage, std::span<const Real> borne);

}  // namespace retick::bodies
