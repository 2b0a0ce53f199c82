#include "sim/water/rims.hpp"

#include <cstring>

namespace retick::water {

void Rim::copy_from(const std::int32_t* cells, int pitch) {
    constexpr int far = tile_side - halo;
    for (int y = 0; y < halo; ++y) {
        std::memcpy(&south[y * tile_side], cells + y * pitch, tile_side * sizeof(*cells));
        std::memcpy(&north[y * tile_side], cells + (far + y) * pitch, tile_side * sizeof(*cells));
    }
    for (int y = 0; y < tile_side; ++y) {
        std::memcpy(&west[y * halo], cells + y * pitch, halo * sizeof(*cells));
        std::memcpy(&east[y * halo], cells + y * pitch + far, halo * sizeof(*cells));
    }
}

void Rims::begin(const Field& field) {
    field.collect_changes(cursor_, changed_);
    for (const ChunkId chunk : changed_) {
        if (chunk < entries_.size()) entries_[chunk] = {};
    }
}

void Rims::claim(ChunkId chunk, std::int32_t* cells) {
    if (chunk >= entries_.size()) entries_.resize(chunk + 1);
    Entry& entry = entries_[chunk];
    entry.cells = cells;
    if (!entry.before) {
        entry.before = std::make_unique_for_overwrite<Rim>();
        entry.after = std::make_unique_for_overwrite<Rim>();
        entry.before->copy_from(entry.cells, tile_side);
    }
    claimed_.push_back(chunk);
}

void Rims::end(const Field& field) {
    for (const ChunkId chunk : claimed_) {
        entries_[chunk].cells = nullptr;
        std::swap(entries_[chunk].before, entries_[chunk].after);
    }
    claimed_.clear();
    field.collect_changes(cursor_, changed_);
}

}  // namespace retick::water
