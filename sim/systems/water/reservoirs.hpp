#pragma once

#include "sim/systems/water/column.hpp"

namespace retick::water {

/// A box that reaches the top of the world also takes in the water that stands above it.
inline Box open_to_the_sky(Box box, const World& world) {
    if (box.high.z == world.size.z - 1) box.high.z = sky - 1;
    return box;
}

/// Whether water stands or falls in any tile that a box reaches into.
inline bool is_water_near(const View& view, const Box& box) {
    const Layout& tiles = view.read(volume).layout();
    const Pools pools(view);
    bool found = false;
    tiles.for_each_chunk({{box.low.x, box.low.y, 0}, {box.high.x, box.high.y, 0}}, [&](ChunkId tile) {
        const Int3 corner = tiles.origin(tile);
        found = found || pools.is_in_tile_of(corner.x, corner.y) || !view.read(drops).get(tile).empty();
    });
    return found;
}

/// Reads spans by [x, y, layer].
class Reservoirs {
public:
    explicit Reservoirs(const View& view)
        : volume_(view.read(volume)),
          floor_(view.read(floor)),
          ceiling_(view.read(ceiling)),
          displaced_(view.read(displaced)),
          sag_(view.read(sag)) {}

    Reservoir at(Int3 place) const {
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
    Span span_at(Int3 place) const {
        return {floor_.at(place.x, place.y, place.z), ceiling_.at(place.x, place.y, place.z)};
    }

    /// The column and layer of the span that holds a voxel or, for a solid voxel, of the next span above it.
    Int3 place_of(Int3 voxel) const {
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
