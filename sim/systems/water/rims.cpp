#include "sim/systems/water/rims.hpp"

#include <algorithm>
#include <cstring>

namespace retick::water {

void Rim::copy_from(const std::int32_t* cells) {
    constexpr int far = tile_side - halo;
    std::memcpy(south.data(), cells, sizeof(south));
    std::memcpy(north.data(), cells + far * tile_side, sizeof(north));
#pragma GCC unroll 8
    for (int y = 0; y < tile_side; ++y) {
        std::memcpy(&west[y * halo], cells + y * tile_side, halo * sizeof(*cells));
        std::memcpy(&east[y * halo], cells + y * tile_side + far, halo * sizeof(*cells));
    }
}

void Rims::begin(const Field& field) {
    field.collect_changes(cursor_, changed_);
    for (const ChunkId chunk : changed_) {
        if (chunk < entries_.size()) entries_[chunk] = {};
        chunks_used_ = std::max(chunks_used_, chunk + 1);
    }
}

void Rims::claim(ChunkId chunk, std::int32_t* cells) {
    if (chunk >= entries_.size()) entries_.resize(chunk + 1);
    Entry& entry = entries_[chunk];
    entry.cells = cells;
    entry.digest = 0;
    if (!entry.before) {
        entry.before = std::make_unique_for_overwrite<Rim>();
        entry.after = std::make_unique_for_overwrite<Rim>();
        entry.before->copy_from(entry.cells);
    }
    claimed_.push_back(chunk);
}

void Rims::end(const Field& field, std::span<std::uint64_t> digests) {
    for (const ChunkId chunk : claimed_) {
        entries_[chunk].cells = nullptr;
        std::swap(entries_[chunk].before, entries_[chunk].after);
        if (!digests.empty()) digests[chunk] = entries_[chunk].digest;
    }
    claimed_.clear();
    field.collect_changes(cursor_, changed_);
}

}  // namespace retick::water
