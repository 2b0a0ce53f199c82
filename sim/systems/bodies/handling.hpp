#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::bodies {

/// `delete`, `push`, `crush`, `grab` and `explode`.
void declare_handling(Setup& setup);

}  // namespace retick::bodies
