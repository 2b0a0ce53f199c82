#pragma once

#include "sim/systems/bodies/store.hpp"

namespace retick::bodies {

/// Takes chunks that fall from the terrain, and listens for their recall by undo and for edits that disturb sleepers.
void listen_to_terrain(Setup& setup);

/// Returns to the terrain the loose bodies and debris that have lain still for long enough.
void settle(const Store& store);

}  // namespace retick::bodies
