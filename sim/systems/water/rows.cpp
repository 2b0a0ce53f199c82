#include "sim/systems/water/rows.hpp"

#include <cstring>

namespace retick::water::window {

void Rows::load(const Inputs& inputs, Moving field, const Neighbourhood& around, int layer) {
    const auto patch = [&](int east, int north) {
        return patch_of<std::int32_t>(*inputs.moving[field], &(*inputs.rims)[field], around.chunk(east, north, layer),
                                      east, north);
    };
    auto* margin = margins_.data();
    auto* cells = cells_.data();
    for (int north = -1; north <= 1; ++north) {
        const std::int32_t* middle = patch(0, north).first;
        const auto west = patch(-1, north);
        const auto east = patch(1, north);
        for (int y = 0; y < (north == 0 ? tile_side : halo); ++y, ++margin) {
            *cells++ = middle + y * tile_side;
            std::memcpy(margin->data(), east.first + y * east.pitch, halo * sizeof(std::int32_t));
            std::memset(margin->data() + halo, 0, (Bed::margin - 2 * halo) * sizeof(std::int32_t));
            std::memcpy(margin->data() + Bed::margin - halo, west.first + y * west.pitch, halo * sizeof(std::int32_t));
        }
    }
}

NextTile::NextTile(const Inputs& inputs, const Neighbourhood& around) {
    const ChunkId next = around.chunk(1, 0, 0);
    const Rim::Side** side = sides_.data();
    for (std::size_t field = 0; field < cells_.size(); ++field) {
        const Rims& rims = (*inputs.rims)[field];
        const Rims::Entry* entry = rims.find(next);
        if (entry == nullptr) return;
        const auto rim_of = [&](ChunkId chunk) {
            const Rims::Entry* found = rims.find(chunk);
            return (found != nullptr ? found : entry)->before.get();
        };
        cells_[field] = entry->cells;
        *side++ = &rim_of(around.chunk(0, 0, 0))->east;
        *side++ = &rim_of(next + 1)->west;
        *side++ = &rim_of(around.chunk(1, 1, 0) + 1)->south;
        *side++ = &rim_of(around.chunk(1, -1, 0) + 1)->north;
        const Rim& after = *entry->after;
        for (const Rim::Side* written : {&after.south, &after.north, &after.west, &after.east}) *side++ = written;
    }
    bed_ = reinterpret_cast<const std::byte*>(inputs.beds->address_of(next));
}

}  // namespace retick::water::window
