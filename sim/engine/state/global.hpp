#pragma once

#include <span>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick {

/// One integer or struct (see Columns). Reading it gives the value itself.
template <class T>
struct Global : FieldName {
    using FieldName::FieldName;
    using Record = T;
    static constexpr FieldKind kind = FieldKind::global;

    class Writer {
    public:
        explicit Writer(Field& field) : field_(&field) {}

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
template <class Item>
struct Blob : FieldName {
    using FieldName::FieldName;
    using Record = Item;
    static constexpr FieldKind kind = FieldKind::blob;

    class Reader {
    public:
        explicit Reader(const Field& field) : field_(&field) {}

        const Field& field() const { return *field_; }

        /// Empty when there is none. It holds until that id is next `set`.
        std::span<const Item> get(std::uint32_t id) const {
            return {reinterpret_cast<const Item*>(field_->data(id)), field_->bytes(id).size() / sizeof(Item)};
        }
        /// The ids that have an array, in order.
        std::vector<std::uint32_t> ids() const { return field_->stored_chunks(); }

    private:
        const Field* field_;
    };

    class Writer : public Reader {
    public:
        explicit Writer(Field& field) : Reader(field), field_(&field) {}

        void set(std::uint32_t id, std::span<const Item> items) const { field_->store(id, std::as_bytes(items)); }
        void erase(std::uint32_t id) const { field_->store(id, {}); }
        /// Stamps an array and returns it for writing.
        std::span<Item> edit(std::uint32_t id) const {
            return {reinterpret_cast<Item*>(field_->edit(id)), this->get(id).size()};
        }

    private:
        Field* field_;
    };
};

}  // namespace retick
