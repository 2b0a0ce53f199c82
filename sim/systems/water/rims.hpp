#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick::water {

/// A tile's next state depends on the columns this far beyond it: what crosses its edge is limited by what the
/// neighbour holds, which is shared with the neighbour's own neighbours.
inline constexpr int halo = 2;

/// A copy of the cells of a chunk that lie in its neighbours' halos. Each side is stored by rows.
struct alignas(64) Rim {
    using Side = std::array<std::int32_t, std::size_t{halo} * tile_side>;

    Side south;
    Side north;
    Side west;
    Side east;

    void copy_from(const std::int32_t* cells);
};

/// Lets the chunks of one field be overwritten in any order: each keeps its old rim for its neighbours to read until
/// the pass ends. That halves the memory traffic of a second buffer. It is a cache, and a new one copies rims afresh.
class Rims {
public:
    struct Entry {
        /// Where the chunk is written during a pass; otherwise null.
        std::int32_t* cells = nullptr;
        /// Null unless it equals the chunk's rim as the pass begins.
        std::unique_ptr<Rim> before;
        /// Whoever writes the cells also writes this.
        std::unique_ptr<Rim> after;
        /// The `digest_bytes` of the cells, if their writer took it.
        std::uint64_t digest = 0;
    };

    /// Forgets the rims of chunks that were written since the last pass.
    void begin(const Field& field);
    /// Takes a chunk that was handed out for writing, and must then be written in this pass.
    void claim(ChunkId chunk, std::int32_t* cells);
    /// Puts each claimed chunk's digest in `digests`, unless that is empty.
    void end(const Field& field, std::span<std::uint64_t> digests);

    /// One more than the last chunk that had been written when the pass began.
    ChunkId chunks_used() const { return chunks_used_; }

    /// Null for a chunk that is not claimed, and so can be read as it is.
    const Entry* find(ChunkId chunk) const {
        return chunk < entries_.size() && entries_[chunk].cells != nullptr ? &entries_[chunk] : nullptr;
    }
    Entry* find(ChunkId chunk) { return std::as_const(*this).find(chunk) != nullptr ? &entries_[chunk] : nullptr; }

private:
    std::vector<Entry> entries_;
    std::vector<ChunkId> claimed_;
    std::vector<ChunkId> changed_;
    Cursor cursor_;
    ChunkId chunks_used_ = 0;
};

}  // namespace retick::water
