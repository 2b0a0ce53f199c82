#include "harness/export/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace retick {
namespace {

/// Writes one column of records as the elements of an array.
class ColumnArray {
public:
    ColumnArray(NpzFile& file, const FieldInfo& field, const Column& column, std::vector<std::int64_t> shape)
        : file_(file), column_(column), element_bytes_(column.fraction_bits > 0 ? sizeof(double) : column.bytes) {
        const char kind = column.fraction_bits > 0 || column.is_float ? 'f' : column.is_signed ? 'i' : 'u';
        file.begin({field.columns.size() == 1 ? field.name : field.name + "." + column.name,
                    fmt::format("<{}{}", kind, element_bytes_), std::move(shape)});
    }

    /// Adds `count` records that lie `stride` bytes apart.
    void add(const std::byte* record, std::size_t count = 1, std::size_t stride = 0) {
        std::size_t end = elements_.size();
        elements_.resize(end + count * element_bytes_);
        for (; end < elements_.size(); end += element_bytes_, record += stride) {
            if (column_.fraction_bits == 0) {
                std::memcpy(&elements_[end], record + column_.offset, element_bytes_);
                continue;
            }
            const std::int64_t stored = column_.load(record);
            const double whole = column_.is_signed ? static_cast<double>(stored)
                                                   : static_cast<double>(static_cast<std::uint64_t>(stored));
            const double number = std::ldexp(whole, -column_.fraction_bits);
            std::memcpy(&elements_[end], &number, sizeof number);
        }
    }

    void flush() {
        file_.write(elements_);
        elements_.clear();
    }

private:
    NpzFile& file_;
    const Column& column_;
    std::size_t element_bytes_;
    Bytes elements_;
};

/// A slice at a time, so that the whole of a sparse grid is never dense in memory.
void add_grid_column(NpzFile& file, const Field& field, const Column& column) {
    const Layout& layout = field.layout();
    const Int3 size = layout.extent();
    const bool is_flat = layout.kind() == FieldKind::grid2;
    const std::size_t stride = field.record_bytes();
    std::vector<std::int64_t> shape{size.x, size.y, size.z};
    if (is_flat && size.z == 1) shape.pop_back();
    ColumnArray array(file, field.info(), column, std::move(shape));
    for (int x = 0; x < size.x; ++x) {
        for (int y = 0; y < size.y; ++y) {
            for (int z = 0; z < size.z; z += is_flat ? 1 : leaf_side) {
                if (is_flat) {
                    array.add(field.data(layout.tile_of(x, y, z)) + Layout::index_in_tile(x, y) * stride);
                } else {
                    array.add(field.data(layout.leaf_of({x, y, z})) + Layout::index_in_leaf({x, y, z}) * stride,
                              std::min(leaf_side, size.z - z), stride);
                }
            }
        }
        array.flush();
    }
}

/// A row of a table, or all the records of one blob.
struct RecordRun {
    RowId id = 0;
    const std::byte* first = nullptr;
    std::size_t count = 1;
};

/// In order of id.
std::vector<RecordRun> runs_of(const Field& field) {
    if (field.layout().kind() == FieldKind::global) return {{0, field.data(0)}};
    std::vector<RecordRun> runs;
    for (const ChunkId chunk : field.stored_chunks()) {
        if (field.layout().kind() == FieldKind::blob) {
            const auto id = static_cast<RowId>(field.place_of({chunk, 0}).at(0));
            runs.push_back({id, field.data(chunk), field.bytes(chunk).size() / field.record_bytes()});
            continue;
        }
        if (field.layout().kind() == FieldKind::array) {
            runs.push_back({chunk, field.data(chunk), field.bytes(chunk).size() / field.record_bytes()});
            continue;
        }
        for (std::uint32_t row = 0; row < block_rows; ++row) {
            const std::uint32_t slot = chunk * block_rows + row;
            const RowId id = slot == 0 ? 0 : field.id_at(slot);
            if (id != 0) runs.push_back({id, field.data(chunk) + row * field.record_bytes()});
        }
    }
    std::ranges::sort(runs, {}, &RecordRun::id);
    return runs;
}

void add_records(NpzFile& file, const Field& field) {
    const std::vector<RecordRun> runs = runs_of(field);
    std::vector<RowId> ids;
    for (const RecordRun& run : runs) ids.insert(ids.end(), run.count, run.id);
    const std::size_t axes = field.layout().kind() == FieldKind::global ? 0 : 1;
    const std::vector<std::int64_t> shape(axes, std::ssize(ids));
    for (const Column& column : field.info().columns) {
        ColumnArray array(file, field.info(), column, shape);
        for (const RecordRun& run : runs) array.add(run.first, run.count, field.record_bytes());
        array.flush();
    }
    if (field.layout().kind() == FieldKind::blob) file.add<RowId>({field.info().name + ".blob", "<u4", shape}, ids);
}

}  // namespace

void add_fields(NpzFile& file, const State& state) {
    for (std::size_t index = 0; index < state.size(); ++index) {
        const Field& field = state[index];
        if (field.layout().is_grid()) {
            for (const Column& column : field.info().columns) add_grid_column(file, field, column);
        } else {
            add_records(file, field);
        }
    }
}

}  // namespace retick
