#pragma once

#include "harness/cli/command.hpp"
#include "harness/net/lockstep.hpp"

namespace retick {

/// Prints how a run that is over has ended, who was dropped from it, and whose inputs it lost.
Outcome lockstep_outcome(const Console& console, Lockstep& lockstep);

}  // namespace retick
