#pragma once

#include <cstdint>
#include <vector>

#include "sim/systems/water/kernel.hpp"

namespace retick::water {

/// Writes a tile's new chunks in place where they are claimed, and lists the others as changes.
class Publisher {
public:
    using Cells = std::array<std::int32_t, tile_cells>;

    Publisher(const Inputs& inputs, ChunkId tile, std::vector<Change>& changes)
        : inputs_(&inputs), tile_(tile), changes_(&changes) {}

    /// Where a chunk's new cells go: in their place, or else in `spare`.
    std::int32_t* destination(Moving field, int layer, Cells& spare) const {
        const Rims::Entry* claim = entry(field, layer);
        return claim != nullptr ? claim->cells : spare.data();
    }
    /// Takes the cells that were written at a chunk's destination.
    void finish(Moving field, int layer, const std::int32_t* cells) const;
    void clear(Moving field, int layer) const;
    /// Nothing moves in the span layers from `first_span` up, nor through the face layers from `first_face`.
    void halt_from(int first_span, int first_face) const;

private:
    ChunkId chunk(int layer) const { return tile_ + layer * inputs_->layer_tiles; }
    Rims::Entry* entry(Moving field, int layer) const { return (*inputs_->rims)[field].find(chunk(layer)); }

    const Inputs* inputs_;
    ChunkId tile_;
    std::vector<Change>* changes_;
};

}  // namespace retick::water
