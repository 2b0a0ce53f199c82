#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/engine/state/field.hpp"
#include "sim/engine/state/slots.hpp"

namespace retick {

/// Rows of a struct (see Columns), each with a RowId, in blocks of 64 slots. `FieldOptions::slots` bounds how many
/// there can be at once, and with that the memory of a table whose rows come and go for ever.
template <class Row>
struct Table : FieldName {
    /// Declare one from its name: `constexpr Table<Bird> birds{"flock.birds"}`.
    using FieldName::FieldName;
    /// For `Setup::owns` and `View::read`.
    static constexpr FieldKind kind = FieldKind::table;

    /// A row lies in the slot of its id, and `id` is 0 where there is none. Slot 0 holds the last id given out.
    struct Record {
        /// A RowId, widened so that there is no padding.
        std::conditional_t<alignof(Row) == 8, std::uint64_t, std::uint32_t> id;
        /// All zeros in a free slot.
        Row row;

        static void columns(Columns<Record>& add) {
            add("id", &Record::id);
            add("", &Record::row);
        }
    };
    static_assert(sizeof(Row) % 4 == 0, "a row's size must be a multiple of four bytes");

    /// What `View::read` gives.
    class Reader {
    public:
        /// See `View::read`.
        explicit Reader(const Field& field) : field_(&field), slot_mask_(field.layout().slots() - 1) {}

        /// Its storage, without the type.
        const Field& field() const { return *field_; }

        /// Null when there is no such row. The address holds until that row is erased.
        const Row* find(RowId id) const { return slot_of(id) != 0 && record(id).id == id ? &record(id).row : nullptr; }
        /// Calls `visit(RowId, const Row&)` for each row, in order of id.
        template <class Visit>
        void for_each(Visit&& visit) const {
            if (last_id() > slot_mask_) {
                // Slots have been used again, so their order is not that of the ids.
                for (const RowId id : ids()) {
                    if (const Row* row = find(id)) visit(id, *row);
                }
                return;
            }
            for (const ChunkId block : field_->stored_chunks()) {
                for (RowId id = block * block_rows; id < (block + 1) * block_rows; ++id) {
                    if (const Row* row = find(id)) visit(id, *row);
                }
            }
        }
        /// Of all rows, in order. It is a copy, so rows may be added and erased while it is walked.
        std::vector<RowId> ids() const { return detail::row_ids(*field_); }
        /// The id that was given out last, or 0 if there has never been a row.
        RowId last_id() const { return static_cast<RowId>(record(0).id); }
        /// The id that the next `insert` will give: the next one whose slot is free. 0 when the table is full.
        RowId next_id() const { return detail::next_row_id(*field_, last_id()); }
        /// How many more rows there is room for. It counts the rows.
        std::uint32_t room() const { return slot_mask_ - static_cast<std::uint32_t>(ids().size()); }

        /// A row's slot, from 1 to one less than the table's slots. It can stand for the row, in fewer bits, for as
        /// long as the row lives.
        std::uint32_t slot_of(RowId id) const { return id & slot_mask_; }
        /// The id of the row in a slot, or 0 if the slot is free.
        RowId id_at(std::uint32_t slot) const { return slot_of(slot) != 0 ? static_cast<RowId>(record(slot).id) : 0; }

    private:
        const Record& record(RowId id) const {
            return reinterpret_cast<const Record*>(field_->data(slot_of(id) / block_rows))[id % block_rows];
        }

        const Field* field_;
        std::uint32_t slot_mask_;
    };

    /// What `Tick::write` gives.
    class Writer : public Reader {
    public:
        /// See `Tick::write`.
        explicit Writer(Field& field) : Reader(field), field_(&field) {}

        /// There must be room: see `room` and `try_insert`.
        RowId insert(const Row& row) const {
            const RowId id = try_insert(row);
            RETICK_ASSERT(id != 0, field_->info().name + " is full; give it more slots, or ask for its room first");
            return id;
        }
        /// Returns 0, and changes nothing, when the table is full.
        RowId try_insert(const Row& row) const {
            const RowId id = this->next_id();
            if (id == 0) return 0;
            edit_record(0).id = id;
            edit_record(id) = {id, row};
            return id;
        }
        /// Stamps an existing row's block and returns the row for writing.
        Row& edit(RowId id) const {
            RETICK_ASSERT(this->find(id) != nullptr, field_->info().name + " has no row " + std::to_string(id));
            return edit_record(id).row;
        }
        /// Stamps the block only if the row differs.
        void set(RowId id, const Row& row) const {
            const Row* old = this->find(id);
            if (old == nullptr || !same_bytes(*old, row)) edit(id) = row;
        }
        /// The blobs that go with the row go too.
        void erase(RowId id) const {
            if (this->find(id) == nullptr) return;
            // Not `= {}`, which would give a member with an initialiser its own value.
            std::memset(static_cast<void*>(&edit_record(id)), 0, sizeof(Record));
            field_->compact(this->slot_of(id) / block_rows);
            for (Field* blobs : field_->row_blobs()) blobs->store(this->slot_of(id), {});
        }

    private:
        Record& edit_record(RowId id) const {
            return reinterpret_cast<Record*>(field_->edit(this->slot_of(id) / block_rows))[id % block_rows];
        }

        Field* field_;
    };
};

}  // namespace retick
