#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick {

class OldField;

/// One record of an OldField: a cell, a row, an item of a blob, or a global. It holds as long as that field.
class OldRecord {
public:
    /// The integer that a column stores; for a Fixed, its raw value. A plain integer's one column is "value". Throws
    /// InputError when there is no such column.
    std::int64_t operator[](std::string_view column) const;
    /// A column of 16.16.
    Fixed fixed(std::string_view column) const { return Fixed::from_raw((*this)[column]); }
    /// The columns `name.x`, `name.y` and `name.z`.
    Int3 int3(const std::string& name) const;
    /// The same columns, in 16.16.
    Vec3 vec3(const std::string& name) const;

    /// False for a row or item that is not there and a cell outside the grid, all of which read as zeros.
    bool exists() const { return address_.has_value(); }
    /// Where it is, as users name it. It must exist.
    Place place() const;
    /// Of a cell of a grid; in a 2D grid, z is the layer.
    Int3 cell() const;
    /// Of a row, or of the blob that an item is in.
    RowId id() const { return static_cast<RowId>(place().at(0)); }

private:
    friend class OldField;
    OldRecord(const OldField& field, std::optional<RecordAddress> address) : field_(&field), address_(address) {}

    const OldField* field_;
    std::optional<RecordAddress> address_;
};

/// A stored field, as the migrations so far have left it, read by the names of its columns. It is a cheap value: a copy
/// does not see later changes. It holds until the state has been loaded.
class OldField {
public:
    /// Gives the integer that a column is to store for a record.
    using Formula = std::function<std::int64_t(const OldRecord&)>;

    /// A column, and how to get it from a stored record.
    struct Source {
        /// As the migrations so far have left it.
        std::string name;
        /// Its value means what it meant when it was stored, unless it has a formula.
        Column stored;
        /// Optional: gives its value in place of `stored`.
        std::function<std::int64_t(RecordAddress)> formula;
    };

    /// With the name and the columns that it was stored with.
    explicit OldField(const Field& stored);

    /// As the migrations so far have left it.
    const std::string& name() const { return name_; }
    /// As it was stored.
    const Layout& layout() const { return stored_->layout(); }
    /// Whether it has a column.
    bool has(std::string_view column) const { return find(column) != nullptr; }

    /// Visits each cell that was stored with anything but zeros, each row in order of id, each item of each blob, or
    /// the global.
    void for_each(const std::function<void(const OldRecord&)>& visit) const;
    /// See Place. A global is `at({})`.
    OldRecord at(const Place& place) const;
    /// How many items a blob has.
    std::size_t length(RowId id) const;
    /// Of a table: the id that was given out last.
    RowId last_id() const;

    // These are for the engine. A system goes through Migration.

    /// The field as it was stored.
    const Field& stored() const { return *stored_; }
    /// In order, without a table's id.
    const std::vector<Source>& columns() const { return columns_; }
    /// Null when there is no such column.
    const Source* find(std::string_view column) const;
    /// Throws InputError when there is none.
    const Source& column(std::string_view name) const;
    /// The integer that a column holds in a record.
    std::int64_t value(const Source& column, RecordAddress address) const;
    /// Visits the places that `for_each` does.
    void for_each_address(const std::function<void(RecordAddress)>& visit) const;
    /// See `Migration::rename_field`.
    void rename(std::string name) { name_ = std::move(name); }
    /// See `Migration::rename_column`.
    void rename_column(std::string_view from, const std::string& to);
    /// Gives the stored columns the names of these, in order.
    void relabel(const std::vector<Column>& columns);
    /// See `Migration::drop_column`.
    void drop_column(std::string_view name);
    /// See `Migration::derive`.
    void derive(const std::string& name, Formula formula);

private:
    bool is_blank(RecordAddress address) const;

    const Field* stored_;
    std::string name_;
    /// Without a table's id.
    std::vector<Source> columns_;
};

}  // namespace retick
