#include "sim/engine/state/fresh_digests.hpp"

#include <algorithm>

namespace retick {

std::span<std::uint64_t> FreshDigests::of(const Field& field) {
    auto known = std::ranges::find(known_, &field, &Known::field);
    if (known == known_.end()) {
        known = known_.insert(known, {&field, {}, std::vector<std::uint64_t>(field.layout().chunk_limit())});
    }
    field.collect_changes(known->cursor, changed_);
    for (const ChunkId chunk : changed_) known->digests[chunk] = 0;
    return known->digests;
}

std::span<const std::uint64_t> FreshDigests::known_of(const Field& field) {
    return std::ranges::find(known_, &field, &Known::field) != known_.end() ? of(field) : std::span<std::uint64_t>();
}

}  // namespace retick
