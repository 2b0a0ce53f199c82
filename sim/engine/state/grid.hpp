#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick {

/// A sparse 3D grid of 1-, 2- or 4-byte cells, in leaves of 8³. Cells outside it read as zero.
template <class Cell>
struct Grid3 : FieldName {
    /// Declare one from its name: `constexpr Grid3<std::uint8_t> rot{"moss.rot"}`.
    using FieldName::FieldName;
    /// One cell.
    using Record = Cell;
    /// For `Setup::owns` and `View::read`.
    static constexpr FieldKind kind = FieldKind::grid3;
    static_assert(sizeof(Cell) == 1 || sizeof(Cell) == 2 || sizeof(Cell) == 4);

    /// What `View::read` gives.
    class Reader {
    public:
        /// See `View::read`.
        explicit Reader(const Field& field) : field_(&field) {}

        /// Its storage, without the type.
        const Field& field() const { return *field_; }
        /// Its extent, and how its cells are numbered into leaves.
        const Layout& layout() const { return field_->layout(); }

        /// The value of any cell.
        Cell at(Int3 cell) const {
            return layout().contains(cell) ? leaf(layout().leaf_of(cell))[Layout::index_in_leaf(cell)] : Cell{};
        }
        /// Index it with Layout::index_in_leaf.
        std::span<const Cell, leaf_cells> leaf(ChunkId chunk) const {
            return std::span<const Cell, leaf_cells>(reinterpret_cast<const Cell*>(field_->data(chunk)), leaf_cells);
        }
        /// The leaf that holds a cell; zeros outside the grid.
        std::span<const Cell, leaf_cells> leaf_at(Int3 cell) const {
            return leaf(layout().contains(cell) ? layout().leaf_of(cell) : ~ChunkId{0});
        }
        /// The value of a leaf that is known to hold only one. It is a short cut: a result must not depend on it.
        std::optional<Cell> uniform(ChunkId chunk) const {
            return field_->is_uniform(chunk) ? std::optional(leaf(chunk)[0]) : std::nullopt;
        }

    private:
        const Field* field_;
    };

    /// What `Tick::write` gives.
    class Writer : public Reader {
    public:
        /// The cells of a leaf, by `Layout::index_in_leaf`.
        using Chunk = std::span<Cell, leaf_cells>;

        /// See `Tick::write`.
        explicit Writer(Field& field) : Reader(field), field_(&field) {}

        /// Stamps a leaf and returns it for writing. Its cells beyond the grid's extent must stay zero.
        Chunk edit(ChunkId chunk) const { return Chunk(reinterpret_cast<Cell*>(field_->edit(chunk)), leaf_cells); }
        /// Does nothing outside the grid.
        void set(Int3 cell, Cell value) const {
            if (!this->layout().contains(cell) || this->at(cell) == value) return;
            edit(this->layout().leaf_of(cell))[Layout::index_in_leaf(cell)] = value;
        }
        /// Whole leaves become tiles, which take no memory.
        void fill(const Box& box, Cell value) const {
            this->layout().for_each_chunk(box, [&](ChunkId chunk) {
                const Box part = this->layout().cells(chunk).clipped(box);
                if (part.volume() == leaf_cells) {
                    field_->fill(chunk, std::as_bytes(std::span(&value, 1)));
                } else if (this->uniform(chunk) != value) {
                    const Chunk cells = edit(chunk);
                    part.for_each([&](Int3 cell) { cells[Layout::index_in_leaf(cell)] = value; });
                    compact(chunk);
                }
            });
        }
        /// Turns a leaf back into a tile if its cells are equal. Spans of it are then void.
        void compact(ChunkId chunk) const { field_->compact(chunk); }

    private:
        Field* field_;
    };
};

/// A sparse 2D grid in tiles of 32², with one or more layers. Cells outside it read as zero.
template <class Cell>
struct Grid2 : FieldName {
    /// Declare one from its name: `constexpr Grid2<Fixed> cover{"moss.cover"}`.
    using FieldName::FieldName;
    /// One cell.
    using Record = Cell;
    /// For `Setup::owns` and `View::read`.
    static constexpr FieldKind kind = FieldKind::grid2;

    /// What `View::read` gives.
    class Reader {
    public:
        /// See `View::read`.
        explicit Reader(const Field& field) : field_(&field) {}

        /// Its storage, without the type.
        const Field& field() const { return *field_; }
        /// Its extent, and how its cells are numbered into tiles.
        const Layout& layout() const { return field_->layout(); }

        /// The value of any cell. Layers count from 0.
        const Cell& at(int x, int y, int layer = 0) const { return tile_at(x, y, layer)[Layout::index_in_tile(x, y)]; }
        /// Index it with Layout::index_in_tile. It is aligned to 64 bytes.
        std::span<const Cell, tile_cells> tile(ChunkId chunk) const {
            return std::span<const Cell, tile_cells>(reinterpret_cast<const Cell*>(field_->data(chunk)), tile_cells);
        }
        /// The tile that holds a cell; zeros outside the grid.
        std::span<const Cell, tile_cells> tile_at(int x, int y, int layer = 0) const {
            return tile(layout().contains({x, y, layer}) ? layout().tile_of(x, y, layer) : ~ChunkId{0});
        }

    private:
        const Field* field_;
    };

    /// What `Tick::write` gives.
    class Writer : public Reader {
    public:
        /// The cells of a tile, by `Layout::index_in_tile`.
        using Chunk = std::span<Cell, tile_cells>;

        /// See `Tick::write`.
        explicit Writer(Field& field) : Reader(field), field_(&field) {}

        /// Stamps a tile and returns it for writing. Its cells beyond the grid's extent must stay zero.
        Chunk edit(ChunkId chunk) const { return Chunk(reinterpret_cast<Cell*>(field_->edit(chunk)), tile_cells); }
        /// Does nothing outside the grid.
        void set(int x, int y, const Cell& value, int layer = 0) const {
            if (!this->layout().contains({x, y, layer}) || same_bytes(this->at(x, y, layer), value)) return;
            edit(this->layout().tile_of(x, y, layer))[Layout::index_in_tile(x, y)] = value;
        }
        /// Frees a tile if it holds only zeros. Spans of it are then void.
        void compact(ChunkId chunk) const { field_->compact(chunk); }

    private:
        Field* field_;
    };
};

}  // namespace retick
