#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// A user's system `well`, as it is at rules version 1 or 2. Version 2 renames, rescales, derives or drops a part of
/// everything that version 1 stores, and has no other rule. At version 3 it has forgotten its migrations.
SystemType well_system(int version);

}  // namespace retick
