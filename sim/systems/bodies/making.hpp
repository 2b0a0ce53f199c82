#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::bodies {

/// `body`, `place`, `structure` and `joint`.
void declare_making(Setup& setup);

}  // namespace retick::bodies
