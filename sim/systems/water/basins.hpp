#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "sim/systems/water/basin.hpp"

namespace retick::water {

/// The basins of the last tick, which the next one can mostly use again. It is a cache.
class Basins {
public:
    /// One for each group of touching tiles, among the restless ones and those that their water can reach in a tick.
    std::span<Basin> around(const View& view, const Rules& rules, std::span<const ChunkId> restless);
    /// Call it once every basin is stored. The tiles that are written from then on are loaded again.
    void note_stored(const View& view);

private:
    /// The tiles whose water was written since the last call, in no order and with repeats.
    std::vector<ChunkId> rewritten_tiles(const View& view);
    std::vector<std::vector<ChunkId>> groups_of(const View& view, const Rules& rules,
                                                std::span<const ChunkId> restless);

    std::vector<Basin> basins_;
    /// By tile, and all zero between calls.
    std::vector<std::uint8_t> marks_;
    std::array<std::pair<Grid2<std::int16_t>, Cursor>, 2> cursors_{{{floor, {}}, {ceiling, {}}}};
    std::array<std::pair<Grid2<std::int32_t>, Cursor>, 4> water_cursors_{
        {{volume, {}}, {pressure, {}}, {velocity_x, {}}, {velocity_y, {}}}};
};

}  // namespace retick::water
