#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::bodies {

/// The probes, the reading of a voxel, and the ledger's count.
void declare_probes(Setup& setup);

}  // namespace retick::bodies
