#include "sim/engine/migration/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/engine/math/rounding.hpp"

namespace retick {
namespace {

/// Whether the stored bytes are today's bytes.
bool is_unchanged(const OldField& old, const FieldInfo& today) {
    const std::size_t ids = today.layout.kind() == FieldKind::table ? 1 : 0;
    const auto same = [](const OldField::Source& source, const Column& column) {
        Column stored = source.stored;
        stored.name = source.name;
        return !source.formula && stored == column;
    };
    const FieldInfo& stored = old.stored().info();
    return stored.layout == today.layout && stored.rows_of == today.rows_of &&
           stored.record_bytes() == today.record_bytes() &&
           std::ranges::equal(old.columns(), std::span(today.columns).subspan(ids), same);
}

/// The integer that `column` stores for a value. One that no formula made keeps the number that it stood for.
std::int64_t converted(std::int64_t value, const OldField::Source& source, const Column& column) {
    const bool is_unsigned = source.formula ? !column.is_signed && column.bytes == 8 : !source.stored.is_signed;
    Int128 number = is_unsigned ? Int128{static_cast<std::uint64_t>(value)} : Int128{value};
    if (!source.formula && source.stored.fraction_bits != column.fraction_bits) {
        number *= Int128{1} << column.fraction_bits;
        const Int128 unit = Int128{1} << source.stored.fraction_bits;
        if (number % unit != 0) throw InputError(fmt::format("its column {} has lost precision", column.name));
        number /= unit;
    }
    const Int128 span = Int128{1} << (8 * column.bytes);
    const Int128 lowest = column.is_signed ? -span / 2 : 0;
    if (number < lowest || number >= lowest + span) {
        throw InputError(fmt::format("its column {} is too narrow for {}", column.name, value));
    }
    return static_cast<std::int64_t>(number);
}

/// Writes records of today's shape by place. The items of a blob come together and in order.
class RecordWriter {
public:
    RecordWriter(Field& field, const NewIds& new_ids) : field_(field), new_ids_(new_ids) {}

    void write(Place place, std::span<std::byte> record) {
        const Layout& layout = field_.layout();
        const bool has_id = layout.kind() == FieldKind::table || layout.kind() == FieldKind::blob;
        if (has_id) {
            const auto moved = new_ids_.find(static_cast<RowId>(place[0]));
            if (moved != new_ids_.end()) place[0] = moved->second;
        } else if (std::ranges::all_of(record, [](std::byte byte) { return byte == std::byte{0}; })) {
            return;
        }
        if (layout.kind() == FieldKind::blob) return append(place[0], record);
        const std::optional<RecordAddress> address = layout.locate(place);
        if (!address) throw InputError("it has values outside today's extent");
        if (has_id) field_.info().columns[0].store(record.data(), place[0]);
        std::ranges::copy(record, field_.edit(address->chunk) + address->record * record.size());
    }

    void finish() {
        store_blob();
        for (const ChunkId chunk : field_.stored_chunks()) field_.compact(chunk);
    }

private:
    void append(std::int64_t id, std::span<const std::byte> record) {
        if (id != blob_id_) store_blob();
        blob_id_ = id;
        blob_.insert(blob_.end(), record.begin(), record.end());
    }

    void store_blob() {
        if (blob_.empty()) return;
        const std::optional<RecordAddress> address = field_.locate({blob_id_});
        if (!address || (blob_id_ == 0 && field_.table() != nullptr)) {
            throw InputError(fmt::format("its array {} has no row to go with", blob_id_));
        }
        field_.store(address->chunk, blob_);
        blob_.clear();
    }

    Field& field_;
    const NewIds& new_ids_;
    std::int64_t blob_id_ = 0;
    std::vector<std::byte> blob_;
};

bool column_holds_values(const OldField& old, const OldField::Source& column) {
    bool found = false;
    old.for_each_address([&](RecordAddress address) { found = found || old.value(column, address) != 0; });
    return found;
}

}  // namespace

NewIds make_room(const OldField& old, const Layout& today) {
    std::set<std::uint32_t> taken{0};
    std::vector<RowId> homeless;
    RowId last = old.last_id();
    old.for_each([&](const OldRecord& row) {
        last = std::max(last, row.id());
        if (!taken.insert(today.slot_of(row.id())).second) homeless.push_back(row.id());
    });
    if (const std::size_t rows = taken.size() - 1 + homeless.size(); rows >= today.slots()) {
        throw InputError(fmt::format("it has {} rows, and today's table holds {}", rows, today.slots() - 1));
    }
    NewIds new_ids;
    for (const RowId id : homeless) {
        do {
            last = last + 1 < Layout::id_limit ? last + 1 : today.slots() % Layout::id_limit;
        } while (!taken.insert(today.slot_of(last)).second);
        new_ids.emplace(id, last);
    }
    return new_ids;
}

bool holds_values(const OldField& old) {
    if (old.layout().kind() == FieldKind::table || old.layout().kind() == FieldKind::blob) {
        bool has_records = false;
        old.for_each_address([&](RecordAddress /*address*/) { has_records = true; });
        return has_records;
    }
    return std::ranges::any_of(old.columns(),
                               [&](const OldField::Source& column) { return column_holds_values(old, column); });
}

std::vector<std::string> fit(const OldField& old, Field& today, const NewIds& new_ids) {
    const Field& stored = old.stored();
    if (new_ids.empty() && is_unchanged(old, today.info())) {
        for (const ChunkId chunk : stored.stored_chunks()) today.store(chunk, stored.bytes(chunk));
        return {};
    }
    const FieldKind kind = today.layout().kind();
    if (old.layout().kind() != kind || old.layout().cell_size() != today.layout().cell_size()) {
        if (!holds_values(old)) return {};
        throw InputError(old.layout().kind() != kind
                             ? fmt::format("it was a {}, and is a {}", name_of(old.layout().kind()), name_of(kind))
                             : "its cells have another size");
    }

    std::vector<std::pair<const OldField::Source*, const Column*>> pairs;
    std::vector<std::string> left_out;
    const auto columns = std::span(today.info().columns).subspan(kind == FieldKind::table ? 1 : 0);
    for (const OldField::Source& source : old.columns()) {
        const auto column = std::ranges::find(columns, source.name, &Column::name);
        if (column != columns.end() && old.find(source.name) == &source) {
            pairs.emplace_back(&source, &*column);
        } else if (column_holds_values(old, source)) {
            left_out.push_back(source.name);
        }
    }
    RecordWriter writer(today, new_ids);
    std::vector<std::byte> record(today.record_bytes());
    old.for_each_address([&](RecordAddress address) {
        for (const auto& [source, column] : pairs) {
            column->store(record.data(), converted(old.value(*source, address), *source, *column));
        }
        writer.write(stored.place_of(address), record);
    });
    if (kind == FieldKind::table) {
        today.info().columns[0].store(today.edit(0), new_ids.empty() ? old.last_id() : new_ids.rbegin()->second);
    }
    writer.finish();
    return left_out;
}

}  // namespace retick
