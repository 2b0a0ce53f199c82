#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::bodies {

/// Shows the bodies and the debris to other systems, and lets those push them.
void publish_occupants(Setup& setup);

}  // namespace retick::bodies
