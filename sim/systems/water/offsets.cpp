#include "sim/systems/water/offsets.hpp"

#include <algorithm>

namespace retick::water {

Offsets::Offsets(const View& view, Basin& basin) : basin_(&basin) {
    for (const Basin::Tile& tile : basin.tiles) {
        for (int layer = 0; layer < tile.span_layers; ++layer) add_layer(view, tile, layer);
    }
    for (const Offset& offset : offsets_) {
        basin.arrays.bottom[offset.span] += offset.raised;
        basin.arrays.held[offset.span] -= offset.withheld;
    }
}

Offsets::~Offsets() {
    for (const Offset& offset : offsets_) {
        basin_->arrays.bottom[offset.span] -= offset.raised;
        basin_->arrays.held[offset.span] += offset.withheld;
    }
}

void Offsets::add_layer(const View& view, const Basin::Tile& tile, int layer) {
    const auto rooms = view.read(displaced);
    const auto sags = view.read(sag);
    const ChunkId chunk = tile.id + layer * rooms.layout().tile_of(0, 0, 1);
    if (!rooms.field().is_stored(chunk) && !sags.field().is_stored(chunk)) return;
    const auto room_of = rooms.tile(chunk);
    const auto sag_of = sags.tile(chunk);
    for (int cell = 0; cell < tile_cells; ++cell) {
        if (room_of[cell] == 0 && sag_of[cell].amount == 0) continue;
        const int column = tile.corner + cell / tile_side * basin_->arrays.stride + cell % tile_side;
        const Basin::Run& covers = basin_->annex(column).covers;
        if (layer > covers.count) continue;
        const int span = layer < covers.count ? basin_->arrays.plane + covers.first + layer : column;
        offsets_.push_back({span, room_of[cell] + sag_of[cell].hollow(),
                            std::clamp(sag_of[cell].amount, 0, std::max(basin_->arrays.held[span], 0))});
    }
}

}  // namespace retick::water
