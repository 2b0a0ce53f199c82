#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// Systems with real bugs, which prove that the harness catches them. `retick_buggy` is `retick` with these.
SystemList buggy_systems();

}  // namespace retick
