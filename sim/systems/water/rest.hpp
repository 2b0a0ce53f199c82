#pragma once

#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// Whether water moves in a tile or through its faces to the east and north, or is about to. It reads one column beyond
/// the tile.
bool is_restless(const View& view, const Rules& rules, ChunkId tile);

}  // namespace retick::water
