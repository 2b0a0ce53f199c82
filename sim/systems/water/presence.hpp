#pragma once

#include "sim/engine/state/draft.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::water {

/// Tells dry tiles from wet ones, so that a pass can leave out its look at each column's pools.
class Presence {
public:
    explicit Presence(const View& view) : volume_(view.read(volume)) {}

    /// Whether there is water, at any height, in the tile that holds a column.
    bool is_in_tile_of(int x, int y) const {
        for (int layer = 0; volume_.layout().contains({x, y, layer}); ++layer) {
            if (holds_any(volume_, volume_.layout().tile_of(x, y, layer))) return true;
        }
        return false;
    }

private:
    Grid2<std::int32_t>::Reader volume_;
};

}  // namespace retick::water
