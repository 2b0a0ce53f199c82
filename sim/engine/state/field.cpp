#include "sim/engine/state/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "sim/engine/state/chunk_memory.hpp"

namespace retick {
namespace {

thread_local int parallel_depth = 0;  // hazard-ok: only assertions read it

/// A shared buffer lives as long as its field, so a grid of ever new uniform values must not get one for each.
constexpr std::size_t shared_buffers_max = 256;

void check_columns(const FieldInfo& info) {
    std::size_t offset = 0;
    for (const Column& column : info.columns) {
        if (column.offset != offset || column.bytes > 8 || !std::has_single_bit(column.bytes) ||
            column.fraction_bits > 62 || (column.is_float && column.bytes < 4)) {
            throw InputError(
                fmt::format("the columns of {} do not cover its record in order at \"{}\"", info.name, column.name));
        }
        offset += column.bytes;
    }
    if (offset == 0 || std::max(offset, info.chunk_bytes()) > Field::chunk_bytes_max) {
        throw InputError(fmt::format("{} has records of {} bytes, which no chunk can hold", info.name, offset));
    }
}

bool all_records_equal(std::span<const std::byte> content, std::size_t record_bytes) {
    return std::memcmp(content.data(), content.data() + record_bytes, content.size() - record_bytes) == 0;
}

bool all_zero(std::span<const std::byte> content) {
    return content.empty() || (content[0] == std::byte{0} && all_records_equal(content, 1));
}

void repeat(std::span<const std::byte> record, std::span<std::byte> into) {
    for (std::size_t at = 0; at < into.size(); at += record.size()) std::ranges::copy(record, into.data() + at);
}

}  // namespace

alignas(64) std::array<std::byte, Field::chunk_bytes_max> Field::zeros{};
constinit const Field::Slot Field::default_slot{};

struct Field::Storage {
    std::unique_ptr<ChunkMemory> memory;
    /// One chunk of each record that fills a uniform chunk.
    std::map<std::string, std::vector<std::byte>, std::less<>> shared;
    /// For each page that has stored chunks, a bit for each of them.
    std::map<ChunkId, std::uint64_t> stored;
};

Field::Field(FieldInfo info)
    : info_(std::move(info)),
      record_bytes_(info_.record_bytes()),
      chunk_bytes_(info_.chunk_bytes()),
      storage_(std::make_unique<Storage>()) {
    check_columns(info_);
    storage_->memory = layout().kind() == FieldKind::grid3 ? make_tree_memory(info_) : make_heap_memory();
}

Field::~Field() = default;

void Field::keep_chunks_in(std::unique_ptr<ChunkMemory> memory) {
    RETICK_ASSERT(pages_.empty(), info_.name + " has been written");
    storage_->memory = std::move(memory);
}

const Field& Field::absent() {
    static const Field field({.layout = Layout(FieldKind::blob), .columns = {Column{.bytes = 1}}});
    return field;
}

std::vector<ChunkId> Field::stored_chunks() const {
    std::vector<ChunkId> chunks;
    for (const auto& [page, bits] : storage_->stored) {
        for (std::uint64_t rest = bits; rest != 0; rest &= rest - 1) {
            chunks.push_back(page * box_chunks + std::countr_zero(rest));
        }
    }
    return chunks;
}

RowId Field::id_at(std::uint32_t slot) const {
    if (table_ != nullptr) return table_->id_at(slot);
    if (layout().kind() != FieldKind::table) return slot;
    if (slot == 0) return 0;
    return static_cast<RowId>(info_.columns[0].load(data(slot / block_rows) + slot % block_rows * record_bytes_));
}

Place Field::place_of(RecordAddress address) const {
    Place place = layout().place_of(address);
    if (layout().kind() != FieldKind::table && table_ == nullptr) return place;
    if (const RowId id = id_at(static_cast<std::uint32_t>(place[0])); id != 0) place[0] = id;
    return place;
}

std::optional<RecordAddress> Field::locate(const Place& place) const {
    const std::optional<RecordAddress> address = layout().locate(place);
    if (!address || (layout().kind() != FieldKind::table && table_ == nullptr)) return address;
    return id_at(layout().slot_of(static_cast<RowId>(place[0]))) == place[0] ? address : std::nullopt;
}

void Field::point(ChunkId chunk, Slot& slot, std::byte* data) {
    if ((slot.data == zeros.data()) != (data == zeros.data())) {
        const auto page = storage_->stored.try_emplace(chunk / box_chunks).first;
        page->second ^= std::uint64_t{1} << (chunk % box_chunks);
        if (page->second == 0) storage_->stored.erase(page);
    }
    slot.data = data;
}

Field::Slot& Field::stamped_slot(ChunkId chunk) {
    RETICK_ASSERT(!ParallelPass::active(), info_.name + " is written inside a parallel pass; edit its chunks before");
    RETICK_ASSERT(chunk < layout().chunk_limit(), fmt::format("{} has no chunk {}", info_.name, chunk));
    const std::size_t page = chunk / box_chunks;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
    Slot& found = (*pages_[page])[chunk % box_chunks];
    if (found.stamp == stamp_) return found;

    if (changes_.size() > 2 * changes_after_sweep_ + 256) {
        std::erase_if(changes_, [&](const Change& change) { return slot(change.chunk).stamp != change.stamp; });
        changes_after_sweep_ = changes_.size();
    }
    found.stamp = stamp_;
    changes_.push_back({stamp_, chunk});
    return found;
}

std::byte* Field::edit_and_stamp(ChunkId chunk) {
    Slot& found = stamped_slot(chunk);
    if (!found.owned && chunk_bytes_ != 0) {
        std::byte* const own = storage_->memory->allocate(chunk, chunk_bytes_);
        std::memcpy(own, found.data, chunk_bytes_);
        point(chunk, found, own);
        found.owned = true;
    }
    return found.data;
}

std::byte* Field::shared_copy(std::span<const std::byte> record) {
    if (all_zero(record)) return zeros.data();
    if (layout().kind() != FieldKind::grid3) return nullptr;
    const std::string_view key(reinterpret_cast<const char*>(record.data()), record.size());
    auto found = storage_->shared.find(key);
    if (found == storage_->shared.end()) {
        if (storage_->shared.size() == shared_buffers_max) return nullptr;
        found = storage_->shared.emplace(key, chunk_bytes_).first;
        repeat(record, found->second);
    }
    return found->second.data();
}

void Field::fill(ChunkId chunk, std::span<const std::byte> record) {
    std::byte* const shared = shared_copy(record);
    if (shared == nullptr) {
        // The record may lie in the chunk that is about to be overwritten.
        repeat(std::vector(record.begin(), record.end()), {edit(chunk), chunk_bytes_});
    } else if (shared != data(chunk)) {
        Slot& found = stamped_slot(chunk);
        storage_->memory->make_uniform(chunk, {shared, record.size()});
        point(chunk, found, shared);
        found = {.data = shared, .stamp = found.stamp};
    }
}

void Field::compact(ChunkId chunk) {
    if (chunk_bytes_ == 0 || is_uniform(chunk) || !all_records_equal(bytes(chunk), record_bytes_)) return;
    const std::span<const std::byte> record = bytes(chunk).first(record_bytes_);
    if (shared_copy(record) != nullptr) fill(chunk, record);
}

void Field::store(ChunkId chunk, std::span<const std::byte> content) {
    const bool fits = chunk_bytes_ != 0 ? content.size() == chunk_bytes_
                                        : content.size() % record_bytes_ == 0 && content.size() <= blob_bytes_max;
    if (chunk >= layout().chunk_limit() || !(fits || content.empty())) {
        throw InputError(fmt::format("{} cannot have a chunk {} of {} bytes", info_.name, chunk, content.size()));
    }
    if (content.empty()) {
        fill(chunk, {});
    } else if (chunk_bytes_ == 0) {
        const std::vector copy(content.begin(), content.end());  // it may be part of the blob that it replaces
        Slot& found = stamped_slot(chunk);
        if (found.blob_bytes != copy.size()) point(chunk, found, storage_->memory->allocate(chunk, copy.size()));
        found.blob_bytes = static_cast<std::uint32_t>(copy.size());
        found.owned = true;
        std::memcpy(found.data, copy.data(), copy.size());
    } else if (all_records_equal(content, record_bytes_)) {
        fill(chunk, content.first(record_bytes_));
    } else {
        std::memmove(edit(chunk), content.data(), content.size());
    }
}

void Field::collect_changes(Cursor& cursor, std::vector<ChunkId>& chunks) const {
    chunks.clear();
    if (changes_.empty() || changes_.back().stamp <= cursor.stamp) return;
    RETICK_ASSERT(!ParallelPass::active(), "the changes of " + info_.name + " are read inside a parallel pass");
    const auto first = std::ranges::upper_bound(changes_, cursor.stamp, {}, &Change::stamp);
    const std::uint64_t latest = changes_.back().stamp;
    for (auto change = first; change != changes_.end(); ++change) {
        if (change->stamp == latest || slot(change->chunk).stamp == change->stamp) chunks.push_back(change->chunk);
    }
    cursor.stamp = latest;
    stamp_ = latest + 1;
}

std::vector<ChunkId> Field::changed_since(Cursor& cursor) const {
    std::vector<ChunkId> chunks;
    collect_changes(cursor, chunks);
    if (!std::ranges::is_sorted(chunks)) std::ranges::stable_sort(chunks);
    return chunks;
}

ParallelPass::ParallelPass() {
    ++parallel_depth;
}

ParallelPass::~ParallelPass() {
    --parallel_depth;
}

bool ParallelPass::active() {
    return parallel_depth > 0;
}

}  // namespace retick
