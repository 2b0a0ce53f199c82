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

private:
    std::vector<std::vector<ChunkId>> groups_of(const View& view, const Rules& rules,
                                                std::span<const ChunkId> restless);

    std::vector<Basin> basins_;
    /// By tile, and all zero between calls.
    std::vector<std::uint8_t> marks_;
    std::array<std::pair<Grid2<std::int16_t>, Cursor>, 2> cursors_{{{floor, {}}, {ceiling, {}}}};
};

}  // namespace retick::water
