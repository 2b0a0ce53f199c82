#include "sim/systems/water/offsets.hpp"

#include <algorithm>
#include <cstring>

namespace retick::water {
namespace {

template <class Cell>
bool is_zero(std::span<const Cell> cells) {
    return std::memcmp(cells.data(), Field::absent().data(0), cells.size_bytes()) == 0;
}

}  // namespace

Offsets::Offsets(const View& view, Basin& basin) : basin_(&basin) {
    const auto rooms = view.read(displaced);
    const auto sags = view.read(sag);
    for (const Basin::Tile& tile : basin.tiles) {
        for (int layer = 0; layer < tile.span_layers; ++layer) add_layer(rooms, sags, tile, layer);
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

void Offsets::add_layer(Grid2<std::int32_t>::Reader rooms, Grid2<Sag>::Reader sags, const Basin::Tile& tile,
                        int layer) {
    const ChunkId chunk = tile.id + layer * rooms.layout().tile_of(0, 0, 1);
    if (!rooms.field().is_stored(chunk) && !sags.field().is_stored(chunk)) return;
    const auto room_of = rooms.tile(chunk);
    const auto sag_of = sags.tile(chunk);
    for (int cell = 0; cell < tile_cells; ++cell) {
        if (cell % tile_side == 0 && is_zero(room_of.subspan(cell, tile_side)) &&
            is_zero(sag_of.subspan(cell, tile_side))) {
            cell += tile_side - 1;
            continue;
        }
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
