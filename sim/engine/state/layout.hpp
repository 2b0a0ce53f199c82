#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick {

/// The shapes that a field can have. An array is an outside game's: one list of records, cut into chunks.
enum class FieldKind : std::uint8_t { grid3, grid2, table, global, blob, array };

/// A kind as `describe` spells it.
std::string_view name_of(FieldKind kind);

/// A chunk is the unit of storage, hashing and change: a leaf of 8³ cells, a tile of 32², a block of 64 rows, a global
/// or a blob. Sixty-four consecutive ids make a box, which in a 3D grid is a cube of 32³ cells.
using ChunkId = std::uint32_t;

/// Of a chunk of a 3D grid, in cells.
inline constexpr int leaf_side = 8;
/// In a chunk of a 3D grid.
inline constexpr int leaf_cells = leaf_side * leaf_side * leaf_side;
/// Of a chunk of a 2D grid, in cells.
inline constexpr int tile_side = 32;
/// In a chunk of a 2D grid.
inline constexpr int tile_cells = tile_side * tile_side;
/// The slots in a chunk of a table.
inline constexpr int block_rows = 64;
/// Of a box of a 3D grid, in cells.
inline constexpr int box_side = 32;
/// The chunks in a box.
inline constexpr int box_chunks = 64;

/// One record as users name it: [x, y, z] in a 3D grid, [x, y] or [x, y, layer] in a 2D grid, [id] in a table,
/// [id, index] in a blob, [index] in an array, and [] in a global.
using Place = std::vector<std::int64_t>;

/// Names a row of a table. Ids count up from 1, so 0 can mean "none". A table has a power of two of slots, and an id is
/// `generation * slots + slot`: a slot is used again, but under a new id, so the id of an erased row finds nothing.
/// After `Layout::id_limit - 1` the count wraps round.
using RowId = std::uint32_t;

/// Where a record is stored.
struct RecordAddress {
    /// The chunk that holds it.
    ChunkId chunk = 0;
    /// Its index there, from 0.
    std::uint32_t record = 0;
};

/// How a field's records are numbered into chunks. Hashes and replays depend on this numbering.
class Layout {
public:
    /// Row and blob ids are below this.
    static constexpr std::uint32_t id_limit = 1U << 28;

    Layout() = default;
    /// For a 2D grid `extent.z` counts its layers. `cell_size` is in voxels.
    /// `slots`, of a table or of the blobs of its rows, is a power of two from 64 to `id_limit`.
    explicit Layout(FieldKind kind, Int3 extent = {}, int cell_size = 1, std::uint32_t slots = id_limit);

    /// The shape of the field.
    FieldKind kind() const { return kind_; }
    /// Whether it is a grid, in 2D or 3D.
    bool is_grid() const { return kind_ == FieldKind::grid3 || kind_ == FieldKind::grid2; }
    /// Of a grid, in cells: at most 16,384 on a side. In a 2D grid, z counts the layers.
    Int3 extent() const { return extent_; }
    /// The side of a grid's cell, from 1 to 64 voxels.
    int cell_size() const { return cell_size_; }
    /// Tiles and layers of a 2D grid, or boxes of a 3D grid, along each axis.
    Int3 tiles() const { return tiles_; }
    /// Of a table or blobs. Slot 0 of a table holds no row. Of an array: the records in each chunk but the last.
    std::uint32_t slots() const { return slots_; }
    /// The slot in which the row of an id lies.
    std::uint32_t slot_of(RowId id) const { return id & (slots_ - 1); }
    /// Every chunk id is below this.
    ChunkId chunk_limit() const;
    /// Records in each chunk; 0 for blobs and arrays, which vary.
    std::uint32_t chunk_records() const;

    /// Whether a cell lies within a grid's extent.
    bool contains(Int3 cell) const {
        return static_cast<std::uint32_t>(cell.x) < static_cast<std::uint32_t>(extent_.x) &&
               static_cast<std::uint32_t>(cell.y) < static_cast<std::uint32_t>(extent_.y) &&
               static_cast<std::uint32_t>(cell.z) < static_cast<std::uint32_t>(extent_.z);
    }
    /// The leaf of a 3D grid that holds a cell.
    ChunkId leaf_of(Int3 cell) const {
        const int box = ((cell.y >> 5) * tiles_.x + (cell.x >> 5)) * tiles_.z + (cell.z >> 5);
        return box * box_chunks + ((cell.x >> 3 & 3) << 4 | (cell.y >> 3 & 3) << 2 | (cell.z >> 3 & 3));
    }
    /// Within a leaf z runs fastest, then y, then x.
    static constexpr int index_in_leaf(Int3 cell) { return (cell.x & 7) << 6 | (cell.y & 7) << 3 | (cell.z & 7); }
    /// The inverse of `index_in_leaf`: from 0 to 7 on each axis.
    static constexpr Int3 offset_in_leaf(int index) { return {index >> 6, index >> 3 & 7, index & 7}; }
    /// The tile of a 2D grid that holds a cell.
    ChunkId tile_of(int x, int y, int layer = 0) const { return (layer * tiles_.y + (y >> 5)) * tiles_.x + (x >> 5); }
    /// Within a tile x runs fastest.
    static constexpr int index_in_tile(int x, int y) { return (y & 31) * tile_side + (x & 31); }

    /// The lowest cell of a grid's chunk; for a tile, z is its layer.
    Int3 origin(ChunkId chunk) const;
    /// The cells of a grid's chunk that lie within the extent.
    Box cells(ChunkId chunk) const;
    /// Calls `visit(ChunkId)` for each chunk of a grid that holds part of a box of cells.
    template <class Visit>
    void for_each_chunk(const Box& box, Visit&& visit) const {
        const Box inside = box.clipped(Box::of_size(extent_));
        if (inside.empty()) return;
        const Int3 side = chunk_size();
        const auto scaled = [&](Int3 cell) { return Int3{cell.x / side.x, cell.y / side.y, cell.z / side.z}; };
        Box{scaled(inside.low), scaled(inside.high)}.for_each([&](Int3 at) {
            visit(kind_ == FieldKind::grid3 ? leaf_of(at * leaf_side)
                                            : tile_of(at.x * tile_side, at.y * tile_side, at.z));
        });
    }

    /// In a table or blobs it gives the slot, and `Field::place_of` gives the id.
    Place place_of(RecordAddress address) const;
    /// Nothing when the place has the wrong shape or lies outside the field. An id leads to its slot, whatever is
    /// there.
    std::optional<RecordAddress> locate(const Place& place) const;

    friend bool operator==(const Layout&, const Layout&) = default;

private:
    Int3 chunk_size() const {
        return kind_ == FieldKind::grid3 ? Int3{leaf_side, leaf_side, leaf_side} : Int3{tile_side, tile_side, 1};
    }

    FieldKind kind_ = FieldKind::global;
    Int3 extent_;
    int cell_size_ = 1;
    Int3 tiles_;
    std::uint32_t slots_ = id_limit;
};

}  // namespace retick
