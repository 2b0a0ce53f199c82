#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/error.hpp"
#include "sim/engine/math/random.hpp"
#include "sim/engine/state/columns.hpp"
#include "sim/engine/state/layout.hpp"

namespace retick {

/// The name of a field, and the key by which it is found. The typed declarations (Grid3, Grid2, Table, Global and
/// Blob) derive from it.
struct FieldName {
    /// The text must outlive it, as a literal does.
    constexpr explicit FieldName(std::string_view text) : name(text), key(name_key(text)) {}

    /// Its owner's name, a dot, and a name of its own.
    std::string_view name;
    /// The `name_key` of the name.
    std::uint64_t key;
};

/// All that is needed to store, hash and show a field without the system that declared it.
struct FieldInfo {
    /// Its owner's name, a dot, and a name of its own.
    std::string name;
    /// The system that writes it.
    std::string owner;
    /// What it holds, and in what unit.
    std::string about;
    /// Its kind and size.
    Layout layout;
    /// They tile the record, in order. A table's first column is the row's id.
    std::vector<Column> columns;
    /// Of blobs that go with the rows of a table: its name. They have its slots.
    std::string rows_of;

    /// The size of one record.
    std::size_t record_bytes() const { return columns.empty() ? 0 : columns.back().offset + columns.back().bytes; }
    /// 0 for blobs, which vary.
    std::size_t chunk_bytes() const { return record_bytes() * layout.chunk_records(); }
    /// Whether a chunk of one is a chunk of the other.
    bool same_shape(const FieldInfo& other) const {
        return layout == other.layout && columns == other.columns && rows_of == other.rows_of;
    }
};

/// How far a reader has followed one field's changes. A new cursor is at the very beginning.
struct Cursor {
    /// That of the last change that it has seen.
    std::uint64_t stamp = 0;
};

class ChunkMemory;

/// The untyped storage of one field: chunks of records, in which zero bytes are the default, and a record of which
/// chunks were written. Systems use the typed readers and writers; the harness works on this.
///
/// Any number of threads may read. Everything else happens on one thread, between parallel passes.
class Field {
public:
    /// The most that a chunk may take, unless it is a blob: 256 KiB.
    static constexpr std::size_t chunk_bytes_max = std::size_t{256} << 10;
    /// The most that one blob may take: 256 MiB.
    static constexpr std::size_t blob_bytes_max = std::size_t{256} << 20;

    /// Throws InputError when the description is not one of a field.
    explicit Field(FieldInfo info);
    Field(const Field&) = delete;
    Field& operator=(const Field&) = delete;
    ~Field();

    /// What a system that is off holds: no cells, no rows, zeros.
    static const Field& absent();

    /// Its name, layout and columns.
    const FieldInfo& info() const { return info_; }
    /// Its kind and size.
    const Layout& layout() const { return info_.layout; }
    /// The size of one record.
    std::size_t record_bytes() const { return record_bytes_; }

    /// The records of a chunk, aligned for their type; zeros for one that was never written, or does not exist.
    const std::byte* data(ChunkId chunk) const { return slot(chunk).data; }
    /// The same with their length, which for a blob that is not there is 0.
    std::span<const std::byte> bytes(ChunkId chunk) const {
        const Slot& found = slot(chunk);
        return {found.data, chunk_bytes_ != 0 ? chunk_bytes_ : found.blob_bytes};
    }

    /// Of a table or blobs: the id of what a slot holds, or 0 for a free slot.
    RowId id_at(std::uint32_t slot) const;
    /// As those of Layout, but a row and its blobs are named by id, and an id that no row has is nowhere.
    Place place_of(RecordAddress address) const;
    /// The inverse of `place_of`.
    std::optional<RecordAddress> locate(const Place& place) const;
    /// Of blobs that go with the rows of a table: that table. Otherwise null.
    const Field* table() const { return table_; }
    /// Of a table: the blobs that go with its rows.
    std::span<Field* const> row_blobs() { return row_blobs_; }

    // How a chunk is stored depends on history and not only on values, so these three may only skip work.

    /// False when the chunk is known to hold only defaults.
    bool is_stored(ChunkId chunk) const { return slot(chunk).data != zeros.data(); }
    /// True when all the chunk's records are known to be equal. Its `data` then stays valid as long as the field.
    bool is_uniform(ChunkId chunk) const { return !slot(chunk).owned; }
    /// The chunks that are stored, in order. It costs what is stored.
    std::vector<ChunkId> stored_chunks() const;

    /// Stamps a chunk and returns its records for writing. They may be written, from any thread, until the next time
    /// that anyone asks what changed.
    std::byte* edit(ChunkId chunk) {
        const Slot& found = slot(chunk);
        return found.owned && found.stamp == stamp_ ? found.data : edit_and_stamp(chunk);
    }
    /// Replaces a chunk; no bytes mean the default. Throws InputError for a chunk or size that cannot be this field's.
    void store(ChunkId chunk, std::span<const std::byte> content);
    /// Sets every record of a chunk to one value.
    void fill(ChunkId chunk, std::span<const std::byte> record);
    /// Frees the memory of a chunk whose records have become equal. No value changes.
    void compact(ChunkId chunk);

    /// Has other memory hold its chunks, so that a tool can watch them. Nothing is stored yet.
    void keep_chunks_in(std::unique_ptr<ChunkMemory> memory);

    /// The chunks written since the cursor last came here, in order, and moves the cursor to the present. Some may
    /// have kept their values. It costs what changed.
    std::vector<ChunkId> changed_since(Cursor& cursor) const;
    /// The same in no useful order, into `chunks`.
    void collect_changes(Cursor& cursor, std::vector<ChunkId>& chunks) const;

private:
    friend class State;

    struct Slot {
        std::byte* data = zeros.data();
        std::uint64_t stamp = 0;
        std::uint32_t blob_bytes = 0;
        /// Otherwise `data` is shared, and is never written.
        bool owned = false;
    };
    using Page = std::array<Slot, box_chunks>;
    struct Change {
        std::uint64_t stamp;
        ChunkId chunk;
    };
    struct Storage;

    const Slot& slot(ChunkId chunk) const {
        const std::size_t page = chunk / box_chunks;
        return page < pages_.size() && pages_[page] ? (*pages_[page])[chunk % box_chunks] : default_slot;
    }
    Slot& stamped_slot(ChunkId chunk);
    std::byte* edit_and_stamp(ChunkId chunk);
    void point(ChunkId chunk, Slot& slot, std::byte* data);
    std::byte* shared_copy(std::span<const std::byte> record);

    alignas(64) static std::array<std::byte, chunk_bytes_max> zeros;
    static const Slot default_slot;

    FieldInfo info_;
    std::size_t record_bytes_ = 0;
    std::size_t chunk_bytes_ = 0;
    std::vector<std::unique_ptr<Page>> pages_;
    std::unique_ptr<Storage> storage_;
    const Field* table_ = nullptr;
    std::vector<Field*> row_blobs_;
    /// In order of stamp. Only a chunk's last entry counts, and the others are swept out now and then.
    std::vector<Change> changes_;
    std::size_t changes_after_sweep_ = 0;
    mutable std::uint64_t stamp_ = 1;  // hazard-ok: reading the changes starts a new stamp, and changes no value
};

/// Marks this thread as being inside a parallel pass, where only chunks handed out beforehand may be written.
class ParallelPass {
public:
    /// The mark lasts as long as this object.
    ParallelPass();
    ParallelPass(const ParallelPass&) = delete;
    ParallelPass& operator=(const ParallelPass&) = delete;
    ~ParallelPass();

    /// Whether this thread is inside one.
    static bool active();
};

}  // namespace retick
