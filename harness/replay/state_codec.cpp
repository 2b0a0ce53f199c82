#include "harness/replay/state_codec.hpp"

#include <algorithm>
#include <cstring>

#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::size_t fields_max = 4096;
/// What a field and its hash tree keep for each box that is in use, and for each lower box number.
constexpr std::uint64_t box_bytes = 2560;
constexpr std::uint64_t box_pointer_bytes = 16;

FieldKind kind_named(const Value& name) {
    for (const FieldKind kind :
         {FieldKind::grid3, FieldKind::grid2, FieldKind::table, FieldKind::global, FieldKind::blob, FieldKind::array}) {
        if (name_of(kind) == name.text()) return kind;
    }
    name.refuse("unknown kind of field " + excerpt(name.to_string()));
}

std::uint8_t small_number(const Value& value) {
    if (!std::in_range<std::uint8_t>(value.integer())) value.refuse("a column is out of range");
    return static_cast<std::uint8_t>(value.integer());
}

/// The first release wrote `rotation..x` for the part `x` of a nameless member of `rotation`.
std::string without_empty_parts(std::string name) {
    name.erase(std::unique(name.begin(), name.end(), [](char a, char b) { return a == '.' && b == '.'; }), name.end());
    if (name.ends_with('.')) name.pop_back();
    return name;
}

FieldInfo field_from_value(const Value& table) {
    const std::uint32_t slots = table.has("slots") ? table["slots"].int32() : Layout::id_limit;
    FieldInfo info{table["name"].text(), table["owner"].text(), table["about"].text(),
                   Layout(kind_named(table["kind"]), table["extent"].point(), table["cell_size"].int32(), slots)};
    if (table.has("rows_of")) info.rows_of = table["rows_of"].text();
    for (const Value& column : table["columns"].items()) {
        info.columns.push_back({without_empty_parts(column["name"].text()), small_number(column["bytes"]),
                                column["signed"].flag(), small_number(column["fraction_bits"]),
                                static_cast<std::uint32_t>(info.record_bytes()),
                                column.has("float") && column["float"].flag()});
    }
    return info;
}

// Most records have 2 or 4 bytes, and with that number known these loops are unrolled.

template <std::size_t Width>
void split(const std::byte* records, std::size_t count, std::byte* planes) {
    for (std::size_t record = 0; record < count; ++record) {
#pragma GCC unroll 4
        for (std::size_t byte = 0; byte < Width; ++byte) planes[byte * count + record] = records[record * Width + byte];
    }
}

template <std::size_t Width>
void interleave(const std::byte* planes, std::size_t count, std::byte* records) {
    for (std::size_t record = 0; record < count; ++record) {
#pragma GCC unroll 4
        for (std::size_t byte = 0; byte < Width; ++byte) records[record * Width + byte] = planes[byte * count + record];
    }
}

/// Reads a matrix by columns. The same byte of neighbouring records is much alike, so it compresses better together.
void transpose(ByteSpan from, std::size_t row_bytes, std::byte* to) {
    const std::size_t rows = from.size() / row_bytes;
    if (rows == 1 || row_bytes == 1) {
        std::ranges::copy(from, to);
        return;
    }
    if (row_bytes == 2 || row_bytes == 4) return (row_bytes == 2 ? split<2> : split<4>)(from.data(), rows, to);
    if (rows == 2 || rows == 4) return (rows == 2 ? interleave<2> : interleave<4>)(from.data(), row_bytes, to);
    for (std::size_t column = 0; column < row_bytes; ++column) {
        for (std::size_t row = 0; row < rows; ++row) *to++ = from[row * row_bytes + column];
    }
}

/// One record stands for a chunk in which all are equal.
ByteSpan shortest_form(const Field& field, ChunkId chunk) {
    const ByteSpan bytes = field.bytes(chunk);
    const std::size_t record = field.record_bytes();
    const bool uniform = field.layout().chunk_records() != 0 &&
                         std::memcmp(bytes.data(), bytes.data() + record, bytes.size() - record) == 0;
    return uniform ? bytes.first(record) : bytes;
}

}  // namespace

Value fields_as_value(std::span<const FieldInfo> fields) {
    Value list = Value::list();
    for (const FieldInfo& info : fields) {
        Value columns = Value::list();
        for (const Column& column : info.columns) {
            columns.append(Value::table({{"name", column.name},
                                         {"bytes", column.bytes},
                                         {"signed", column.is_signed},
                                         {"fraction_bits", column.fraction_bits},
                                         {"float", column.is_float ? Value(true) : Value()}}));
        }
        const std::uint32_t slots = info.layout.slots();
        list.append(Value::table({{"name", info.name},
                                  {"owner", info.owner},
                                  {"about", info.about},
                                  {"kind", std::string(name_of(info.layout.kind()))},
                                  {"extent", info.layout.extent()},
                                  {"cell_size", info.layout.cell_size()},
                                  {"slots", slots != Layout::id_limit ? Value(slots) : Value()},
                                  {"rows_of", info.rows_of.empty() ? Value() : Value(info.rows_of)},
                                  {"columns", columns}}));
    }
    return list;
}

std::vector<FieldInfo> fields_from_value(const Value& list) {
    if (list.items().size() > fields_max) list.refuse("there are too many fields");
    std::vector<FieldInfo> fields;
    State trial;  // a field checks its own description
    for (const Value& table : list.items()) {
        FieldInfo info = field_from_value(table);
        if (!fields.empty() && info.name <= fields.back().name) list.refuse("the fields are out of order");
        fields.push_back(trial.add(std::move(info)).info());
    }
    return fields;
}

std::size_t encode_pack(Encoder& out, const Field& field, std::span<const ChunkId> chunks) {
    const std::size_t full = out.bytes().size() + pack_bytes;
    std::size_t taken = 0;
    for (ChunkId next = 0; taken < chunks.size() && out.bytes().size() < full; next = chunks[taken++] + 1) {
        const ByteSpan bytes = shortest_form(field, chunks[taken]);
        out.varint(chunks[taken] - next);
        out.varint(bytes.size() / field.record_bytes());
        transpose(bytes, field.record_bytes(), out.extend(bytes.size()).data());
    }
    return taken;
}

void PackLoader::load(ByteSpan pack, const std::vector<bool>& skipped) {
    Field& field = *field_;
    const std::size_t chunk_bytes = field.info().chunk_bytes();
    Decoder in(pack);
    Bytes content;
    std::uint64_t next = 0;
    for (std::size_t number = 0; !in.at_end(); ++number) {
        const std::uint64_t chunk = next + in.varint(Layout::id_limit);
        const std::size_t records = in.varint(Field::blob_bytes_max);
        const ByteSpan planes = in.raw(records * field.record_bytes());
        if (chunk >= field.layout().chunk_limit() || records == 0) throw InputError("a chunk lies outside its field");
        next = chunk + 1;
        if (number < skipped.size() && skipped[number]) continue;

        const auto id = static_cast<ChunkId>(chunk);
        pay_for_box(id / box_chunks);
        if (records == 1 && chunk_bytes != 0) {
            field.fill(id, planes);
            if (!field.is_uniform(id)) allowance_->spend(chunk_bytes);
        } else {
            allowance_->spend(planes.size());
            content.resize(planes.size());
            transpose(planes, records, content.data());
            field.store(id, content);
        }
    }
}

void PackLoader::pay_for_box(std::size_t box) {
    if (box >= paid_boxes_.size()) {
        allowance_->spend((box + 1 - paid_boxes_.size()) * box_pointer_bytes);
        paid_boxes_.resize(box + 1);
    }
    if (!paid_boxes_[box]) allowance_->spend(box_bytes);
    paid_boxes_[box] = true;
}

std::vector<Field*> prepare_to_load(State& state, std::span<const FieldInfo> stored) {
    for (std::size_t index = 0; index < state.size(); ++index) {
        for (const ChunkId chunk : state[index].stored_chunks()) state[index].store(chunk, {});
    }
    std::vector<Field*> targets;
    for (const FieldInfo& info : stored) {
        Field* field = state.find(info.name);
        targets.push_back(field != nullptr && field->info().same_shape(info) ? field : nullptr);
    }
    return targets;
}

Bytes encode_state(const State& state) {
    Encoder out;
    out.value(fields_as_value(state.infos()));
    for (std::size_t index = 0; index < state.size(); ++index) {
        const std::vector<ChunkId> chunks = state[index].stored_chunks();
        for (std::span<const ChunkId> rest = chunks; !rest.empty();) {
            Encoder pack;
            rest = rest.subspan(encode_pack(pack, state[index], rest));
            out.sized(compress(pack.bytes()));
        }
        out.sized({});
    }
    return out.take();
}

State decode_state(ByteSpan bytes, Allowance allowance) {
    Decoder in(bytes, allowance);
    State state(fields_from_value(in.value()));
    for (std::size_t index = 0; index < state.size(); ++index) {
        PackLoader loader(state[index], allowance);
        for (ByteSpan frame = in.sized(); !frame.empty(); frame = in.sized()) {
            loader.load(decompress(frame, allowance));
        }
    }
    return state;
}

std::vector<std::string> copy_state(const State& from, State& to) {
    const std::vector<Field*> targets = prepare_to_load(to, from.infos());
    std::vector<std::string> left_out;
    for (std::size_t index = 0; index < from.size(); ++index) {
        if (targets[index] == nullptr) {
            left_out.push_back(from[index].info().name);
            continue;
        }
        for (const ChunkId chunk : from[index].stored_chunks()) targets[index]->store(chunk, from[index].bytes(chunk));
    }
    return left_out;
}

std::shared_ptr<const State> clone_state(const State& from) {
    const auto clone = std::make_shared<State>(from.infos());
    copy_state(from, *clone);
    return clone;
}

}  // namespace retick
