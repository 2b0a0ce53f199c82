#pragma once

#include "sim/systems/bodies/stage.hpp"

namespace retick::bodies {

/// Wakes the sleepers that an awake body is about to touch or is joined to, and says whether there were any. If there
/// were none, each awake body is left with its partners: the bodies that it may touch, and whose manifolds it keeps.
bool find_partners(const Store& store, Stage& stage);

/// Gives each awake body its manifolds, with the impulses of the last substep.
void find_manifolds(const Store& store, Stage& stage);

}  // namespace retick::bodies
