#include "sim/engine/state/slots.hpp"

#include <algorithm>
#include <cstring>

namespace retick::detail {
namespace {

/// Slots are filled in turn, so the ids come in a few long runs, which a merge sort is quick to join.
std::vector<RowId> in_order(std::vector<RowId> ids) {
    if (!std::ranges::is_sorted(ids)) std::ranges::stable_sort(ids);
    return ids;
}

}  // namespace

std::vector<RowId> row_ids(const Field& table) {
    std::vector<RowId> ids;
    for (const ChunkId block : table.stored_chunks()) {
        const std::byte* records = table.data(block);
        for (std::size_t index = block == 0 ? 1 : 0; index < block_rows; ++index) {
            RowId id = 0;  // of an id of eight bytes, these are the low four
            std::memcpy(&id, records + index * table.record_bytes(), sizeof(id));
            if (id != 0) ids.push_back(id);
        }
    }
    return in_order(std::move(ids));
}

std::vector<RowId> blob_ids(const Field& blobs) {
    std::vector<RowId> ids = blobs.stored_chunks();
    if (blobs.table() == nullptr) return ids;
    for (RowId& id : ids) id = blobs.id_at(id);
    return in_order(std::move(ids));
}

RowId next_row_id(const Field& table, RowId last) {
    const Layout& layout = table.layout();
    if (layout.kind() != FieldKind::table) return 0;  // its system is off
    RowId id = last;
    for (std::uint32_t tried = 0; tried < layout.slots(); ++tried) {
        // The count wraps round to generation 1, so a last id below the slots means that no slot was used twice.
        id = id + 1 < Layout::id_limit ? id + 1 : layout.slots() % Layout::id_limit;
        const std::uint32_t slot = layout.slot_of(id);
        if (slot != 0 && table.id_at(slot) == 0) return id;
    }
    return 0;
}

}  // namespace retick::detail
