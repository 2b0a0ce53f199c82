#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/space/terrain_fields.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::water {

/// How many stacks lie along a side of a tile.
inline constexpr int tile_stacks = tile_side / leaf_side;

/// Where the spans may be out of date. A stack is the leaves over 8×8 columns. It is a cache, and in a new one all are
/// dirty.
class DirtyStacks {
public:
    /// A bit for each stack of a tile, by rows.
    using Stacks = std::uint16_t;
    static constexpr Stacks whole_tile = 0xffff;

    void follow(const View& view) {
        const Layout& tiles = view.read(floor).layout();
        stacks_.resize(static_cast<std::size_t>(tiles.tiles().x) * tiles.tiles().y, whole_tile);
        follow_voxels(view.read(terrain::material).field(), voxel_cursor_, tiles);
        follow_voxels(view.read(moored).field(), moored_cursor_, tiles);
        follow_spans(view, whole_tile);
    }

    /// Sets the dirty stacks of each tile whose spans were written.
    void follow_spans(const View& view, Stacks dirty) {
        for (auto& [grid, cursor] : span_cursors_) {
            view.read(grid).field().collect_changes(cursor, changed_);
            for (const ChunkId chunk : changed_) stacks_[chunk % stacks_.size()] = dirty;
        }
    }

    Stacks& of(ChunkId tile) { return stacks_[tile]; }

private:
    void follow_voxels(const Field& voxels, Cursor& cursor, const Layout& tiles) {
        voxels.collect_changes(cursor, changed_);
        for (const ChunkId leaf : changed_) {
            const Int3 at = voxels.layout().origin(leaf);
            const int stack = at.y % tile_side / leaf_side * tile_stacks + at.x % tile_side / leaf_side;
            stacks_[tiles.tile_of(at.x, at.y)] |= static_cast<Stacks>(1U << stack);
        }
    }

    std::vector<Stacks> stacks_;
    Cursor voxel_cursor_;
    Cursor moored_cursor_;
    std::array<std::pair<Grid2<std::int16_t>, Cursor>, 2> span_cursors_{{{floor, {}}, {ceiling, {}}}};
    std::vector<ChunkId> changed_;
};

}  // namespace retick::water
