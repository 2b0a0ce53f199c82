#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick {

/// Ids count from 1 and are never reused, so 0 can mean "none".
using RowId = std::uint32_t;

/// Rows of a struct (see Columns), in blocks of 64 ids.
template <class Row>
struct Table : FieldName {
    using FieldName::FieldName;
    static constexpr FieldKind kind = FieldKind::table;

    /// A row lies at the place of its id, and `id` is 0 where there is none. Place 0 holds the last id given out.
    struct Record {
        std::conditional_t<alignof(Row) == 8, std::uint64_t, std::uint32_t> id;
        Row row;

        static void columns(Columns<Record>& add) {
            add("id", &Record::id);
            add("", &Record::row);
        }
    };
    static_assert(sizeof(Row) % 4 == 0, "a row's size must be a multiple of four bytes");

    class Reader {
    public:
        explicit Reader(const Field& field) : field_(&field) {}

        const Field& field() const { return *field_; }

        /// Null when there is no such row. The address holds until that row is erased.
        const Row* find(RowId id) const { return id != 0 && record(id).id == id ? &record(id).row : nullptr; }
        /// Calls `visit(RowId, const Row&)` for each row, in order of id.
        template <class Visit>
        void for_each(Visit&& visit) const {
            for (const ChunkId block : field_->stored_chunks()) {
                for (RowId id = block * block_rows; id < (block + 1) * block_rows; ++id) {
                    if (const Row* row = find(id)) visit(id, *row);
                }
            }
        }
        std::vector<RowId> ids() const {
            std::vector<RowId> all;
            for_each([&](RowId id, const Row& /*row*/) { all.push_back(id); });
            return all;
        }
        RowId last_id() const { return static_cast<RowId>(record(0).id); }

    private:
        const Record& record(RowId id) const {
            return reinterpret_cast<const Record*>(field_->data(id / block_rows))[id % block_rows];
        }

        const Field* field_;
    };

    class Writer : public Reader {
    public:
        explicit Writer(Field& field) : Reader(field), field_(&field) {}

        RowId insert(const Row& row) const {
            const auto id = static_cast<RowId>(++edit_record(0).id);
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
        void erase(RowId id) const {
            if (this->find(id) == nullptr) return;
            // Not `= {}`, which would give a member with an initialiser its own value.
            std::memset(static_cast<void*>(&edit_record(id)), 0, sizeof(Record));
            field_->compact(id / block_rows);
        }

    private:
        Record& edit_record(RowId id) const {
            return reinterpret_cast<Record*>(field_->edit(id / block_rows))[id % block_rows];
        }

        Field* field_;
    };
};

}  // namespace retick
