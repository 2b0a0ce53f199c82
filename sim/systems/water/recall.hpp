#pragma once

#include <cstdint>

#include "sim/systems/undo/undo.hpp"

namespace retick::water {

/// Takes back as much water as the pours of a stroke added, from wherever it has run to, and the highest first. Returns
/// how much it found, in `voxel_units`, for the caller to book. The spans must be up to date.
std::int64_t take_back_pours(Tick& tick, const undo::Recalled& recalled);

}  // namespace retick::water
