#include "sim/engine/schedule/row_index.hpp"

namespace retick {

std::vector<RowId> RowIndex::with(std::uint64_t key) const {
    std::vector<RowId> ids;
    for (auto entry = entries_.lower_bound({key, 0}); entry != entries_.end() && entry->first == key; ++entry)
        ids.push_back(entry->second);
    return ids;
}

RowId RowIndex::first_with(std::uint64_t key) const {
    const auto entry = entries_.lower_bound({key, 0});
    return entry != entries_.end() && entry->first == key ? entry->second : 0;
}

std::vector<RowId> RowIndex::all() const {
    std::vector<RowId> ids;
    for (const Entry& entry : entries_) ids.push_back(entry.second);
    return ids;
}

void RowIndex::replace(ChunkId chunk, const Block& block) {
    Block& old = blocks_[chunk];
    for (std::size_t place = 0; place < block.size(); ++place) {
        if (old[place] == block[place]) continue;
        entries_.erase(old[place]);
        if (block[place].second != 0) entries_.insert(block[place]);
    }
    if (block == Block{}) {
        blocks_.erase(chunk);
    } else {
        old = block;
    }
}

}  // namespace retick
