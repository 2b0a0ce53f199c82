#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick::bodies {

/// The command `joint`.
void declare_joining(Setup& setup);

}  // namespace retick::bodies
