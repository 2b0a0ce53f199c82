#include "sim/systems/water/publisher.hpp"

#include <cstring>

#include "sim/engine/state/digest.hpp"

namespace retick::water {

void Publisher::finish(Moving field, int layer, const std::int32_t* cells) const {
    const auto equals = [&](const std::byte* other) { return std::memcmp(cells, other, sizeof(Cells)) == 0; };
    if (Rims::Entry* claim = entry(field, layer)) {
        claim->after->copy_from(cells);
        if (inputs_->takes_digests) claim->digest = digest_bytes(std::as_bytes(std::span(cells, tile_cells)));
        if (equals(Field::absent().data(0))) changes_->push_back({field, chunk(layer), {}});
    } else if (!equals(inputs_->moving[field]->data(chunk(layer)))) {
        changes_->push_back({field, chunk(layer), {cells, cells + tile_cells}});
    }
}

void Publisher::clear(Moving field, int layer) const {
    if (!inputs_->moving[field]->is_stored(chunk(layer))) return;
    Cells spare;
    std::int32_t* cells = destination(field, layer, spare);
    std::fill_n(cells, tile_cells, 0);
    finish(field, layer, cells);
}

void Publisher::halt_from(int first_span, int first_face) const {
    for (int layer = first_span; layer < inputs_->stored_layers[moving_volume]; ++layer) {
        if (const Rims::Entry* claim = entry(moving_volume, layer)) finish(moving_volume, layer, claim->cells);
    }
    for (const Moving field : {moving_x, moving_y, moving_rise}) {
        const int first = field == moving_rise ? first_span : first_face;
        for (int layer = first; layer < inputs_->stored_layers[field]; ++layer) clear(field, layer);
    }
}

}  // namespace retick::water
