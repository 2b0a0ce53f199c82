#include "sim/engine/state/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "sim/engine/error.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick {
namespace {

constexpr int side_max = 1 << 14;
constexpr int cell_size_max = 64;
constexpr std::int64_t cells_max = std::int64_t{1} << 32;

}  // namespace

std::string_view name_of(FieldKind kind) {
    constexpr std::array<std::string_view, 6> names{"grid3", "grid2", "table", "global", "blob", "array"};
    return names.at(static_cast<std::size_t>(kind));
}

Layout::Layout(FieldKind kind, Int3 extent, int cell_size, std::uint32_t slots) : kind_(kind) {
    if (kind == FieldKind::table || kind == FieldKind::blob || kind == FieldKind::array) {
        if (!std::has_single_bit(slots) || slots < block_rows || slots > id_limit) {
            throw InputError(fmt::format("a table cannot have {} slots; give it a power of two from {} to {}", slots,
                                         block_rows, id_limit));
        }
        slots_ = slots;
    }
    if (!is_grid()) return;
    const Box allowed{{1, 1, 1}, {side_max, side_max, side_max}};
    if (!allowed.contains(extent) || Box::of_size(extent).volume() > cells_max || cell_size < 1 ||
        cell_size > cell_size_max) {
        throw InputError(fmt::format("a grid of {}x{}x{} cells, each {} voxels wide, is beyond the limits", extent.x,
                                     extent.y, extent.z, cell_size));
    }
    extent_ = extent;
    cell_size_ = cell_size;
    tiles_ = {divide_up(extent.x, tile_side), divide_up(extent.y, tile_side),
              kind == FieldKind::grid3 ? divide_up(extent.z, box_side) : extent.z};
}

ChunkId Layout::chunk_limit() const {
    switch (kind_) {
        case FieldKind::grid3: return tiles_.x * tiles_.y * tiles_.z * box_chunks;
        case FieldKind::grid2: return tiles_.x * tiles_.y * tiles_.z;
        case FieldKind::table: return slots_ / block_rows;
        case FieldKind::blob: return slots_;
        case FieldKind::array: return id_limit / slots_;
        case FieldKind::global: break;
    }
    return 1;
}

std::uint32_t Layout::chunk_records() const {
    constexpr std::array<std::uint32_t, 6> records{leaf_cells, tile_cells, block_rows, 1, 0, 0};
    return records.at(static_cast<std::size_t>(kind_));
}

Int3 Layout::origin(ChunkId chunk) const {
    const auto id = static_cast<int>(chunk);
    if (kind_ == FieldKind::grid2) {
        const int row = id / tiles_.x;
        return {id % tiles_.x * tile_side, row % tiles_.y * tile_side, row / tiles_.y};
    }
    const int box = id / box_chunks;
    const int footprint = box / tiles_.z;
    return Int3{footprint % tiles_.x, footprint / tiles_.x, box % tiles_.z} * box_side +
           Int3{id >> 4 & 3, id >> 2 & 3, id & 3} * leaf_side;
}

Box Layout::cells(ChunkId chunk) const {
    const Int3 low = origin(chunk);
    return Box{low, low + chunk_size() - Int3{1, 1, 1}}.clipped(Box::of_size(extent_));
}

Place Layout::place_of(RecordAddress address) const {
    const auto record = static_cast<int>(address.record);
    switch (kind_) {
        case FieldKind::grid3: {
            const Int3 cell = origin(address.chunk) + offset_in_leaf(record);
            return {cell.x, cell.y, cell.z};
        }
        case FieldKind::grid2: {
            const Int3 cell = origin(address.chunk) + Int3{record % tile_side, record / tile_side, 0};
            return cell.z == 0 ? Place{cell.x, cell.y} : Place{cell.x, cell.y, cell.z};
        }
        case FieldKind::table: return {std::int64_t{address.chunk} * block_rows + record};
        case FieldKind::blob: return {address.chunk, record};
        case FieldKind::array: return {std::int64_t{address.chunk} * slots_ + record};
        case FieldKind::global: break;
    }
    return {};
}

std::optional<RecordAddress> Layout::locate(const Place& place) const {
    if (std::ranges::any_of(place, [](std::int64_t part) { return part < 0 || part >= id_limit; })) return std::nullopt;
    const auto part = [&](std::size_t index) { return index < place.size() ? static_cast<int>(place[index]) : 0; };
    const Int3 cell{part(0), part(1), part(2)};
    const auto slot = static_cast<int>(slot_of(cell.x));
    const auto address = [](bool valid, ChunkId chunk, int record) {
        return valid ? std::optional(RecordAddress{chunk, static_cast<std::uint32_t>(record)}) : std::nullopt;
    };
    if (is_grid() && !contains(cell)) return std::nullopt;
    switch (kind_) {
        case FieldKind::grid3: return address(place.size() == 3, leaf_of(cell), index_in_leaf(cell));
        case FieldKind::grid2:
            return address(place.size() == 2 || place.size() == 3, tile_of(cell.x, cell.y, cell.z),
                           index_in_tile(cell.x, cell.y));
        case FieldKind::table: return address(place.size() == 1, slot / block_rows, slot % block_rows);
        case FieldKind::blob: return address(place.size() == 1 || place.size() == 2, slot, cell.y);
        case FieldKind::array: return address(place.size() == 1, cell.x / slots_, slot);
        case FieldKind::global: break;
    }
    return address(place.size() <= 1 && cell.x == 0, 0, 0);
}

}  // namespace retick
