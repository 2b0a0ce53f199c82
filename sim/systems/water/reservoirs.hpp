#pragma once

#include "sim/engine/state/draft.hpp"
#include "sim/systems/water/column.hpp"

namespace retick::water {

/// A box that reaches the top of the world also takes in the water that stands above it.
inline Box open_to_the_sky(Box box, const World& world) {
    if (box.high.z == world.size.z - 1) box.high.z = sky - 1;
    return box;
}

/// Whether water stands, at any height, in the tile that holds a column.
inline bool holds_water(Grid2<std::int32_t>::Reader volumes, Grid2<std::int16_t>::Reader ceilings, Int3 column) {
    const Layout& layout = volumes.layout();
    for (int layer = 0; layout.contains({column.x, column.y, layer}); ++layer) {
        const ChunkId chunk = layout.tile_of(column.x, column.y, layer);
        if (!ceilings.field().is_stored(chunk)) break;
        if (!holds_any(volumes, chunk)) continue;
        // Only a fault puts water where there are no spans.
        while (layer >= 0 && holds_any(ceilings, layout.tile_of(column.x, column.y, layer))) --layer;
        return layer < 0;
    }
    return false;
}

/// Tells the tiles in which water stands or falls.
class WetTiles {
public:
    explicit WetTiles(const View& view)
        : volume_(view.read(volume)), ceiling_(view.read(ceiling)), drops_(view.read(drops)) {}

    /// Whether a box reaches into one.
    bool meet(const Box& box) const {
        const Layout& layout = volume_.layout();
        const Box columns =
            Box{{box.low.x, box.low.y, 0}, {box.high.x, box.high.y, 0}}.clipped(Box::of_size(layout.extent()));
        if (columns.empty()) return false;
        for (int y = columns.low.y & -tile_side; y <= columns.high.y; y += tile_side) {
            for (int x = columns.low.x & -tile_side; x <= columns.high.x; x += tile_side) {
                if (!drops_.get(layout.tile_of(x, y)).empty() || holds_water(volume_, ceiling_, {x, y, 0})) return true;
            }
        }
        return false;
    }

private:
    Grid2<std::int32_t>::Reader volume_;
    Grid2<std::int16_t>::Reader ceiling_;
    Blob<Drop>::Reader drops_;
};

/// Reads spans by [x, y, layer].
class Reservoirs {
public:
    explicit Reservoirs(const View& view)
        : volume_(view.read(volume)),
          floor_(view.read(floor)),
          ceiling_(view.read(ceiling)),
          displaced_(view.read(displaced)),
          sag_(view.read(sag)) {}

    [[gnu::flatten]] Reservoir at(Int3 place) const {
        // The grids have one layout.
        if (!floor_.layout().contains(place)) return {};
        const ChunkId chunk = floor_.layout().tile_of(place.x, place.y, place.z);
        const int cell = Layout::index_in_tile(place.x, place.y);
        Reservoir reservoir{{floor_.tile(chunk)[cell], ceiling_.tile(chunk)[cell]}, volume_.tile(chunk)[cell]};
        if (reservoir.held > 0) {
            reservoir.hollow = sag_.tile(chunk)[cell].hollow();
            reservoir.taken = displaced_.tile(chunk)[cell];
        }
        return reservoir;
    }
    [[gnu::flatten]] Span span_at(Int3 place) const {
        return {floor_.at(place.x, place.y, place.z), ceiling_.at(place.x, place.y, place.z)};
    }

    /// The column and layer of the span that holds a voxel or, for a solid voxel, of the next span above it.
    [[gnu::flatten]] Int3 place_of(Int3 voxel) const {
        for (Int3 place{voxel.x, voxel.y, 0};; ++place.z) {
            const std::int16_t top = ceiling_.at(place.x, place.y, place.z);
            if (top > voxel.z || top == sky || top == 0) return place;
        }
    }
    /// False beyond the world's sides and under its floor.
    bool is_free(Int3 voxel) const {
        const Int3 place = place_of(voxel);
        return floor_.layout().contains(place) && floor_.at(place.x, place.y, place.z) <= voxel.z;
    }

    /// Calls `visit(Int3 place, Reservoir)` for every span in the columns of a box, at any height.
    template <class Visit>
    void for_each(const Box& box, const Visit& visit) const {
        for (int y = box.low.y; y <= box.high.y; ++y) {
            for (int x = box.low.x; x <= box.high.x; ++x) {
                for (Int3 place{x, y, 0}; ceiling_.at(x, y, place.z) != 0; ++place.z) visit(place, at(place));
            }
        }
    }

private:
    Grid2<std::int32_t>::Reader volume_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
    Grid2<std::int32_t>::Reader displaced_;
    Grid2<Sag>::Reader sag_;
};

}  // namespace retick::water
