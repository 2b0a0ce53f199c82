#pragma once

#include <span>
#include <vector>

#include "sim/engine/state/field.hpp"
#include "sim/engine/state/slots.hpp"

namespace retick {

/// One integer or struct (see Columns). Reading it gives the value itself.
template <class T>
struct Global : FieldName {
    /// Declare one from its name: `constexpr Global<std::int64_t> sown{"moss.sown"}`.
    using FieldName::FieldName;
    /// What it holds.
    using Record = T;
    /// For `Setup::owns` and `View::read`.
    static constexpr FieldKind kind = FieldKind::global;

    /// What `Tick::write` gives.
    class Writer {
    public:
        /// See `Tick::write`.
        explicit Writer(Field& field) : field_(&field) {}

        /// Its present value.
        T get() const { return *reinterpret_cast<const T*>(field_->data(0)); }
        /// Stamps the field only if the value differs.
        void set(const T& value) const {
            if (!same_bytes(get(), value)) *reinterpret_cast<T*>(field_->edit(0)) = value;
        }

    private:
        Field* field_;
    };
};

/// Arrays of any length, each under an id of the owner's choosing below Layout::id_limit. An array is hashed whole
/// whenever it is written, so split a large one that changes in parts.
///
/// Arrays that are declared with `FieldOptions::rows_of` go with the rows of that table: only a row's id can have one,
/// it lies in the row's slot, and erasing the row erases it.
template <class Item>
struct Blob : FieldName {
    /// Declare one from its name: `constexpr Blob<Int3> paths{"ants.paths"}`.
    using FieldName::FieldName;
    /// One item of an array.
    using Record = Item;
    /// For `Setup::owns` and `View::read`.
    static constexpr FieldKind kind = FieldKind::blob;

    /// What `View::read` gives.
    class Reader {
    public:
        /// See `View::read`.
        explicit Reader(const Field& field) : field_(&field) {}

        /// Its storage, without the type.
        const Field& field() const { return *field_; }

        /// Empty when there is none. It holds until that id is next `set`.
        std::span<const Item> get(std::uint32_t id) const {
            const ChunkId chunk = chunk_of(id);
            return {reinterpret_cast<const Item*>(field_->data(chunk)), field_->bytes(chunk).size() / sizeof(Item)};
        }
        /// The ids that have an array, in order.
        std::vector<std::uint32_t> ids() const { return detail::blob_ids(*field_); }

    protected:
        static constexpr ChunkId no_chunk = ~ChunkId{0};

        ChunkId chunk_of(std::uint32_t id) const {
            if (field_->table() == nullptr) return id;
            const std::uint32_t slot = field_->layout().slot_of(id);
            return slot != 0 && field_->id_at(slot) == id ? slot : no_chunk;
        }

    private:
        const Field* field_;
    };

    /// What `Tick::write` gives.
    class Writer : public Reader {
    public:
        /// See `Tick::write`.
        explicit Writer(Field& field) : Reader(field), field_(&field) {}

        /// Replaces an array, with at most `Field::blob_bytes_max`. No items erase it.
        void set(std::uint32_t id, std::span<const Item> items) const {
            const ChunkId chunk = this->chunk_of(id);
            if (chunk == Reader::no_chunk && items.empty()) return;
            RETICK_ASSERT(chunk != Reader::no_chunk, field_->info().name + " has no row " + std::to_string(id));
            field_->store(chunk, std::as_bytes(items));
        }
        /// Removes an array, if there is one.
        void erase(std::uint32_t id) const { set(id, {}); }
        /// Stamps an array and returns it for writing.
        std::span<Item> edit(std::uint32_t id) const {
            const ChunkId chunk = this->chunk_of(id);
            if (chunk == Reader::no_chunk) return {};
            return {reinterpret_cast<Item*>(field_->edit(chunk)), this->get(id).size()};
        }

    private:
        Field* field_;
    };
};

}  // namespace retick
