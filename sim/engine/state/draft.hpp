#pragma once

#include <array>
#include <cstring>

#include "sim/engine/state/grid.hpp"

namespace retick {

// A draft is a chunk as it is to become. A parallel pass fills drafts while it reads the old values of any chunk.

/// A tile of a 2D grid, by `Layout::index_in_tile`.
template <class Cell>
using TileDraft = std::array<Cell, tile_cells>;
/// A leaf of a 3D grid, by `Layout::index_in_leaf`.
template <class Cell>
using LeafDraft = std::array<Cell, leaf_cells>;

/// Starts a draft from a chunk as it is. `std::ranges::copy` would go cell by cell.
template <class Reader, class Cell, std::size_t Size>
void load_draft(const Reader& grid, ChunkId chunk, std::array<Cell, Size>& draft) {
    std::memcpy(draft.data(), grid.field().data(chunk), sizeof(draft));
}

/// Whether a draft holds other values than its chunk.
template <class Reader, class Cell, std::size_t Size>
bool differs(const Reader& grid, ChunkId chunk, const std::array<Cell, Size>& draft) {
    return std::memcmp(draft.data(), grid.field().data(chunk), sizeof(draft)) != 0;
}

/// Writes a draft, and stamps the chunk only if it differs.
template <class Writer, class Cell, std::size_t Size>
void commit(const Writer& grid, ChunkId chunk, const std::array<Cell, Size>& draft) {
    if (!differs(grid, chunk, draft)) return;
    std::memcpy(grid.edit(chunk).data(), draft.data(), sizeof(draft));
    grid.compact(chunk);
}

/// Whether a chunk holds anything but zeros.
template <class Reader>
bool holds_any(const Reader& grid, ChunkId chunk) {
    if (!grid.field().is_stored(chunk)) return false;
    const std::span<const std::byte> bytes = grid.field().bytes(chunk);
    return std::memcmp(bytes.data(), Field::absent().data(0), bytes.size()) != 0;
}

}  // namespace retick
