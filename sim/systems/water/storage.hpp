#pragma once

#include "sim/engine/schedule/tick.hpp"
#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// Copies the fields into a basin's arrays.
void load_basin(Tick& tick, Basin& basin);
/// Copies them back. In a tile that is not among `restless`, which are in order, only chunks that change are stamped.
void store_basin(Tick& tick, const Basin& basin, std::span<const ChunkId> restless);

}  // namespace retick::water
