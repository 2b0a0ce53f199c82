#include "sim/engine/migration/old_field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// Whether a column is the one named, or a part of it as `position.x` is of `position`.
bool is_within(std::string_view column, std::string_view name) {
    return column.starts_with(name) && (column.size() == name.size() || column[name.size()] == '.');
}

[[noreturn]] void refuse_column(const OldField& field, std::string_view name) {
    std::vector<std::string> known;
    for (const OldField::Source& column : field.columns()) known.push_back(column.name);
    throw InputError(
        fmt::format("the stored {} has no column {}; {}", field.name(), toml_string(name), suggestion(name, known)));
}

}  // namespace

std::int64_t OldRecord::operator[](std::string_view column) const {
    const OldField::Source& source = field_->column(column);
    return address_ ? field_->value(source, *address_) : 0;
}

Int3 OldRecord::int3(const std::string& name) const {
    const auto part = [&](const char* axis) { return static_cast<std::int32_t>((*this)[name + axis]); };
    return {part(".x"), part(".y"), part(".z")};
}

Vec3 OldRecord::vec3(const std::string& name) const {
    return {fixed(name + ".x"), fixed(name + ".y"), fixed(name + ".z")};
}

Place OldRecord::place() const {
    return field_->stored().place_of(address_.value());
}

Int3 OldRecord::cell() const {
    const Place at = place();
    const auto part = [&](std::size_t axis) { return axis < at.size() ? static_cast<std::int32_t>(at[axis]) : 0; };
    return {part(0), part(1), part(2)};
}

OldField::OldField(const Field& stored) : stored_(&stored), name_(stored.info().name) {
    for (const Column& column : stored.info().columns) columns_.push_back({column.name, column});
    if (layout().kind() == FieldKind::table) columns_.erase(columns_.begin());
}

void OldField::for_each(const std::function<void(const OldRecord&)>& visit) const {
    for_each_address([&](RecordAddress address) { visit(OldRecord(*this, address)); });
}

void OldField::for_each_address(const std::function<void(RecordAddress)>& visit) const {
    const FieldKind kind = layout().kind();
    if (kind == FieldKind::global) return visit({});
    const bool is_table = kind == FieldKind::table;
    std::vector<RecordAddress> starts;
    for (const ChunkId chunk : stored_->stored_chunks()) {
        for (std::uint32_t row = is_table && chunk == 0 ? 1 : 0; row < (is_table ? block_rows : 1); ++row) {
            if (!is_table || stored_->id_at(chunk * block_rows + row) != 0) starts.push_back({chunk, row});
        }
    }
    if (!layout().is_grid()) {
        std::ranges::stable_sort(starts, {}, [&](RecordAddress start) { return stored_->place_of(start)[0]; });
    }
    for (RecordAddress address : starts) {
        const std::size_t end =
            is_table ? address.record + 1 : stored_->bytes(address.chunk).size() / stored_->record_bytes();
        for (; address.record < end; ++address.record) {
            if (!is_blank(address)) visit(address);
        }
    }
}

OldRecord OldField::at(const Place& place) const {
    const std::optional<RecordAddress> address = stored_->locate(place);
    const bool is_there = address &&
                          address->record < stored_->bytes(address->chunk).size() / stored_->record_bytes() &&
                          (layout().kind() != FieldKind::table || place[0] != 0);
    return {*this, is_there ? address : std::nullopt};
}

std::size_t OldField::length(RowId id) const {
    const std::optional<RecordAddress> address = stored_->locate({id});
    return address ? stored_->bytes(address->chunk).size() / stored_->record_bytes() : 0;
}

RowId OldField::last_id() const {
    return static_cast<RowId>(stored_->info().columns[0].load(stored_->data(0)));
}

const OldField::Source* OldField::find(std::string_view column) const {
    const auto found = std::ranges::find(columns_, column, &Source::name);
    return found != columns_.end() ? &*found : nullptr;
}

const OldField::Source& OldField::column(std::string_view name) const {
    const Source* found = find(name);
    if (found == nullptr) refuse_column(*this, name);
    return *found;
}

std::int64_t OldField::value(const Source& column, RecordAddress address) const {
    if (column.formula) return is_blank(address) ? 0 : column.formula(address);
    return column.stored.load(stored_->data(address.chunk) + address.record * stored_->record_bytes());
}

/// A grid is sparse, and stays so: its cells of zeros are not records.
bool OldField::is_blank(RecordAddress address) const {
    if (!layout().is_grid()) return false;
    const std::size_t bytes = stored_->record_bytes();
    return std::ranges::all_of(stored_->bytes(address.chunk).subspan(address.record * bytes, bytes),
                               [](std::byte byte) { return byte == std::byte{0}; });
}

void OldField::rename_column(std::string_view from, const std::string& to) {
    std::vector<Source> renamed = columns_;
    bool found = false;
    for (Source& column : renamed) {
        if (!is_within(column.name, from)) continue;
        found = true;
        column.name.replace(0, from.size(), to);
        if (has(column.name))
            throw InputError(fmt::format("the stored {} has a column {} already", name_, column.name));
    }
    if (!found) refuse_column(*this, from);
    columns_ = std::move(renamed);
}

void OldField::relabel(const std::vector<Column>& columns) {
    for (Source& source : columns_) {
        if (source.formula) continue;
        source.name = std::ranges::find(columns, source.stored.offset, &Column::offset)->name;
    }
}

void OldField::drop_column(std::string_view name) {
    if (std::erase_if(columns_, [&](const Source& column) { return is_within(column.name, name); }) == 0) {
        refuse_column(*this, name);
    }
}

void OldField::derive(const std::string& name, Formula formula) {
    // Shared, as each formula would otherwise hold copies of all those before it.
    const auto before = std::make_shared<const OldField>(*this);
    std::erase_if(columns_, [&](const Source& column) { return column.name == name; });
    columns_.push_back({name, {}, [before, compute = std::move(formula)](RecordAddress address) {
                            return compute(OldRecord(*before, address));
                        }});
}

}  // namespace retick
