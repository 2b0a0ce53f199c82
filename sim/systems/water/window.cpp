#include "sim/systems/water/window.hpp"

namespace retick::water::window {

void prefetch_next(const Inputs& inputs, int field, const Neighbourhood& around, int layer) {
    const Rims& rims = (*inputs.rims)[field];
    const ChunkId next = around.chunk(1, 0, layer);
    const Rims::Entry* entry = rims.find(next);
    if (entry == nullptr) return;
    prefetch(entry->cells, tile_cells * sizeof(std::int32_t));
    prefetch(&entry->before->east, sizeof(Rim::Side));
    prefetch(entry->after.get(), sizeof(Rim));
    if (const Rims::Entry* east = rims.find(next + 1)) prefetch(&east->before->west, sizeof(Rim::Side));
    if (const Rims::Entry* north = rims.find(around.chunk(1, 1, layer) + 1)) {
        prefetch(&north->before->south, sizeof(Rim::Side));
    }
    if (const Rims::Entry* south = rims.find(around.chunk(1, -1, layer) + 1)) {
        prefetch(&south->before->north, sizeof(Rim::Side));
    }
}

void prefetch_next_spans(const Inputs& inputs, const Neighbourhood& around, int layer) {
    constexpr std::size_t row_bytes = tile_side * sizeof(std::int16_t);
    // These have no rims, so a tile is first read as the halo of the one before.
    for (const Field* field : {inputs.floors, inputs.ceilings}) {
        prefetch(field->data(around.chunk(1, 0, layer) + 1), tile_side * row_bytes);
        prefetch(field->data(around.chunk(1, 1, layer) + 1), halo * row_bytes);
    }
}

}  // namespace retick::water::window
