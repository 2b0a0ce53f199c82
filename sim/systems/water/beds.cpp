#include "sim/systems/water/beds.hpp"

#include <algorithm>

namespace retick::water {
namespace {

using Heights = Grid2<std::int16_t>::Reader;

std::int16_t& cell_of(Bed::Heights& heights, Int3 at) {
    return heights[at.y + halo][(at.x + Bed::margin) % Bed::width];
}

/// `window` is the tile and its halo, counted from the tile's corner.
void mark_roof(Bed& bed, const Box& window, Int3 at, std::int16_t height) {
    if (!bed.roofs) {
        bed.roofs = std::make_unique<Bed::Heights>();
        for (auto& row : *bed.roofs) row.fill(sky);
    }
    for (const Int3 way : {Int3{}, Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
        if (!window.contains(at + way)) continue;
        std::int16_t& roof = cell_of(*bed.roofs, at + way);
        roof = std::clamp<std::int16_t>(height, 0, roof);
        bed.roofed_rows |= std::uint64_t{1} << (at.y + way.y + halo);
    }
}

std::unique_ptr<Bed> make_bed(const Heights& floors, const Heights& ceilings, ChunkId tile) {
    auto bed = std::make_unique<Bed>();
    for (auto& row : bed->floors) row.fill(sky);
    bed->lowest_floor.fill(sky);
    const Layout& layout = floors.layout();
    const Int3 corner = layout.origin(tile);
    const Box window{{-halo, -halo, 0}, {tile_side + halo - 1, tile_side + halo - 1, 0}};
    const Box reach{corner + window.low, corner + window.high + Int3{0, 0, layout.extent().z - 1}};

    layout.for_each_chunk(reach, [&](ChunkId chunk) {
        const Box part = layout.cells(chunk).clipped(reach);
        const int layer = part.low.z;
        if (layer > 0 && !ceilings.field().is_stored(chunk)) return;
        const auto floor_cells = floors.tile(chunk);
        const auto ceiling_cells = ceilings.tile(chunk);
        part.for_each([&](Int3 cell) {
            const Int3 at{cell.x - corner.x, cell.y - corner.y, 0};
            const std::int16_t bottom = floor_cells[Layout::index_in_tile(cell.x, cell.y)];
            const std::int16_t top = ceiling_cells[Layout::index_in_tile(cell.x, cell.y)];
            if (top != 0) {
                bed->layers = std::max(bed->layers, layer + 1);
                bed->lowest_floor[layer] = std::min(bed->lowest_floor[layer], bottom);
            }
            if (layer == 0) cell_of(bed->floors, at) = std::clamp<std::int16_t>(bottom, 0, open_floor_max);
            if (layer > 0) {
                if (top != 0) mark_roof(*bed, window, at, bottom);
            } else if (bottom != cell_of(bed->floors, at) || top <= bottom || top > sky) {
                mark_roof(*bed, window, at, 0);  // only a fault makes such a span, and no short cut may touch it
            } else if (top != sky) {
                mark_roof(*bed, window, at, top);
            }
        });
    });
    for (int layer = bed->layers - 2; layer >= 0; --layer) {
        bed->lowest_floor[layer] = std::min(bed->lowest_floor[layer], bed->lowest_floor[layer + 1]);
    }
    return bed;
}

}  // namespace

void Beds::follow(const Field& floors, const Field& ceilings) {
    fields_ = {&floors, &ceilings};
    const Layout& layout = floors.layout();
    beds_.resize(static_cast<std::size_t>(layout.tiles().x) * layout.tiles().y);
    addresses_.resize(beds_.size());
    for (std::size_t field = 0; field < fields_.size(); ++field) {
        fields_[field]->collect_changes(cursors_[field], changed_);
        for (const ChunkId chunk : changed_) {
            Box near = layout.cells(chunk).grown(halo);
            near.low.z = near.high.z = 0;
            layout.for_each_chunk(near, [&](ChunkId tile) {
                beds_[tile].reset();
                addresses_[tile] = nullptr;
            });
        }
    }
}

const Bed& Beds::of(ChunkId tile) {
    if (!beds_[tile]) beds_[tile] = make_bed(Heights(*fields_[0]), Heights(*fields_[1]), tile);
    return *beds_[tile];
}

void Beds::note_addresses(std::span<const ChunkId> tiles) {
    for (const ChunkId tile : tiles) addresses_[tile] = beds_[tile].get();
}

}  // namespace retick::water
