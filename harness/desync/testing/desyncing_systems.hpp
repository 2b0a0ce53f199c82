#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// A system for each kind of desync that `synctest` must catch.
SystemList desyncing_systems();

}  // namespace retick
