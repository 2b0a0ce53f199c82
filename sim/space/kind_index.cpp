#include "sim/space/kind_index.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/engine/state/state.hpp"

namespace retick::space {
namespace {

constexpr std::uint64_t all_rows = ~std::uint64_t{0};

/// Even a thing of no size lies in a voxel.
Box indexed_cells(const Occupant& occupant) {
    const Box cells = occupant.bounds.cells();
    return {cells.low, highest(cells.low, cells.high)};
}

void sort_by_id(std::vector<const Occupant*>& found, std::size_t first) {
    std::ranges::sort(std::span(found).subspan(first), {},  // hazard-ok: ids are unique
                      [](const Occupant* occupant) { return occupant->id.row; });
}

}  // namespace

KindIndex::KindIndex(const State& state, const OccupantKind& kind) : kind_(&kind), table_{state.find(kind.table), {}} {
    RETICK_ASSERT(table_.field != nullptr && table_.field->layout().kind() == FieldKind::table,
                  std::string(kind.table.name) + " is published, but no system owns such a table");
    for (const FieldName& name : kind.watches) {
        if (const Field* field = state.find(name)) watches_.push_back({field, {}});
    }
}

KindIndex::Changes KindIndex::collect_changes() {
    Changes changes;
    for (const ChunkId block : table_.field->changed_since(table_.cursor)) changes.try_emplace(block);
    for (Watch& watch : watches_) {
        const std::vector<ChunkId> chunks = watch.field->changed_since(watch.cursor);
        if (watch.field->layout().kind() == FieldKind::blob) {
            for (const Slot slot : chunks) changes[slot / block_rows] |= std::uint64_t{1} << slot % block_rows;
        } else if (!chunks.empty()) {
            for (const auto& [chunk, block] : blocks_) changes[chunk] = all_rows;
        }
    }
    return changes;
}

void KindIndex::update(const View& view) {
    Changes changes = std::exchange(last_changes_, collect_changes());
    for (const auto& [chunk, forced] : last_changes_) changes[chunk] |= forced;
    bool has_moved = false;
    for (const auto& [chunk, forced] : changes) has_moved = update_block(view, chunk, forced) || has_moved;
    if (has_moved) rebuild();
}

bool KindIndex::update_block(const View& view, ChunkId chunk, std::uint64_t forced) {
    const Field& table = *table_.field;
    if (!table.is_stored(chunk)) {
        const auto gone = blocks_.find(chunk);
        if (gone == blocks_.end()) return false;
        for (int row = 0; row < block_rows; ++row) put(chunk * block_rows + row, gone->second.entries[row], {});
        blocks_.erase(gone);
        return false;
    }
    const std::span<const std::byte> records = table.bytes(chunk);
    const std::size_t size = table.record_bytes();
    Block& block = blocks_[chunk];
    block.records.resize(records.size());
    bool has_moved = false;
    // The first place of a table holds the last id that it gave out.
    for (int row = chunk == 0 ? 1 : 0; row < block_rows; ++row) {
        const std::byte* record = &records[row * size];
        if ((forced >> row & 1) == 0 && std::memcmp(record, &block.records[row * size], size) == 0) continue;
        std::memcpy(&block.records[row * size], record, size);
        const auto id = static_cast<RowId>(table.info().columns.front().load(record));
        Entry& entry = block.entries[row];
        const Box before = entry.occupant ? indexed_cells(*entry.occupant) : Box{};
        put(chunk * block_rows + row, entry, id != 0 ? kind_->describe(view, id) : std::nullopt);
        if (!entry.occupant) continue;
        entry.occupant->id = OccupantId::of(kind_->table, id);
        if (indexed_cells(*entry.occupant) == before) continue;
        entry.has_moved = has_moved = true;
        small_.slots.push_back(chunk * block_rows + row);
    }
    return has_moved;
}

void KindIndex::put(Slot slot, Entry& entry, std::optional<Occupant> occupant) {
    const auto is_solid = [&] { return entry.occupant && entry.occupant->is_solid; };
    const auto moves = [&] {
        return is_solid() && (entry.occupant->velocity != Vec3{} || entry.occupant->spin != Vec3{});
    };
    const bool moved = moves();
    if (is_solid()) --solids_;
    entry.occupant = std::move(occupant);
    if (is_solid()) ++solids_;
    if (moved && !moves()) moving_solids_.erase(slot);
    if (!moved && moves()) moving_solids_.insert(slot);
}

void KindIndex::rebuild() {
    std::vector<Slot> slots = std::move(small_.slots);
    std::ranges::stable_sort(slots);
    slots.erase(std::ranges::unique(slots).begin(), slots.end());
    std::erase_if(slots, [&](Slot slot) { return entry_at(slot) == nullptr; });
    debt_ += slots.size();
    if (debt_ <= large_.slots.size()) {
        small_ = tree_of(std::move(slots));
        return;
    }
    slots.clear();
    for (auto& [chunk, block] : blocks_) {
        for (int row = 0; row < block_rows; ++row) {
            block.entries[row].has_moved = false;
            if (block.entries[row].occupant) slots.push_back(chunk * block_rows + row);
        }
    }
    large_ = tree_of(std::move(slots));
    small_ = Tree{BoxTree(), {}};
    debt_ = 0;
}

KindIndex::Tree KindIndex::tree_of(std::vector<Slot> slots) const {
    std::vector<Box> boxes;
    boxes.reserve(slots.size());
    for (const Slot slot : slots) boxes.push_back(indexed_cells(*entry_at(slot)->occupant));
    return {BoxTree(boxes), std::move(slots)};
}

const KindIndex::Entry* KindIndex::entry_at(Slot slot) const {
    const auto block = blocks_.find(slot / block_rows);
    if (block == blocks_.end()) return nullptr;
    const Entry& entry = block->second.entries[slot % block_rows];
    return entry.occupant ? &entry : nullptr;
}

const Occupant* KindIndex::find(RowId id) const {
    const std::optional<RecordAddress> address = table_.field->layout().locate({id});
    const Entry* entry = address ? entry_at(address->chunk * block_rows + address->record) : nullptr;
    return entry != nullptr && entry->occupant->id.row == id ? &*entry->occupant : nullptr;
}

void KindIndex::append_moving_solids(std::vector<const Occupant*>& found) const {
    const std::size_t first = found.size();
    for (const Slot slot : moving_solids_) found.push_back(&*entry_at(slot)->occupant);
    sort_by_id(found, first);
}

void KindIndex::append_all(std::vector<const Occupant*>& found) const {
    const std::size_t first = found.size();
    for (const auto& [chunk, block] : blocks_) {
        for (const Entry& entry : block.entries) {
            if (entry.occupant) found.push_back(&*entry.occupant);
        }
    }
    sort_by_id(found, first);
}

void KindIndex::append_in(const Box& cells, std::vector<const Occupant*>& found) const {
    const std::size_t first = found.size();
    std::vector<std::uint32_t> indices;
    for (const Tree* tree : {&large_, &small_}) {
        if (tree->slots.empty()) continue;
        tree->boxes.find(cells, indices);
        for (const std::uint32_t index : indices) {
            const Entry* entry = entry_at(tree->slots[index]);
            if (entry != nullptr && entry->has_moved == (tree == &small_)) found.push_back(&*entry->occupant);
        }
    }
    sort_by_id(found, first);
}

}  // namespace retick::space
