#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/systems/water/faces.hpp"
#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// The working copy of some tiles' water, as flat arrays.
///
/// Arrays of spans begin with a plane of each column's highest span, which is open to the sky. The covered spans
/// follow it. Arrays of faces begin with two planes, of the faces between open spans to the east and to the north, and
/// the faces of covered spans follow those. Index 0 is a dry wall in all of them.
struct Arrays {
    /// From a column to the next one north.
    int stride = 0;
    /// The size of a plane.
    int plane = 0;

    // By span.
    std::int32_t* bottom = nullptr;
    std::int32_t* held = nullptr;
    std::int32_t* head = nullptr;
    /// What listed faces add to the sum that a pass takes over the planes. It is zero between passes.
    std::int32_t* extra = nullptr;

    // By face.
    std::int32_t* velocity = nullptr;
    std::int32_t* next_velocity = nullptr;
    /// What crosses in this substep, and what has crossed in this tick.
    std::int32_t* flux = nullptr;
    std::int32_t* total = nullptr;

    /// From a column to the next along an axis.
    int step(int axis) const { return axis == 0 ? 1 : stride; }
};

/// Some rows of the planes. Its width is a multiple of `Strip::lanes`.
struct Strip {
    static constexpr int lanes = 16;

    int first = 0;
    int width = 0;
    int rows = 0;
};

/// A span with a roof.
struct Cover {
    std::int32_t top = 0;
    /// As in the field.
    std::int32_t pressure = 0;
};

/// A value of a tile that is not simply in layer 0 of its field and in a plane.
struct Patch {
    /// In the arrays.
    int index = 0;
    /// In the tile.
    std::int16_t cell = 0;
    std::int16_t layer = 0;
};

/// Tiles that touch each other, and are stepped together. Its shape is a cache of the spans, and its water of the
/// other fields.
struct Basin {
    /// The little of a listed face that tells whether it is still dry.
    struct Sill {
        int near = 0;
        int far = 0;
        std::int32_t height = 0;
        /// In `listed`.
        int index = 0;
    };

    struct Tile {
        ChunkId id = 0;
        /// In the planes.
        int corner = 0;
        /// Its columns that lie in the world.
        Int3 size;
        /// The layers of the grids of spans, and of faces, that it uses.
        int span_layers = 1;
        int face_layers = 1;
        /// Whether the fields hold what the arrays do, so that there is nothing to load.
        bool is_stored = false;
        /// Each list is in order of layer.
        std::vector<Patch> spans;
        std::array<std::vector<Patch>, 2> faces;
        /// By axis, the cells whose face in the plane is not the one in layer 0.
        std::array<std::vector<std::int16_t>, 2> lifted;
        /// Its listed faces that have not been wet since the basin was laid out.
        std::vector<Sill> dry;

        Strip strip() const { return {corner, divide_up(size.x, Strip::lanes) * Strip::lanes, size.y}; }
    };

    /// A face over which water has left a ledge in this tick.
    struct Spill {
        FaceTable* table = nullptr;
        int index = 0;

        FaceBlock& block() const { return table->blocks[index / FaceBlock::size]; }
        int lane() const { return index % FaceBlock::size; }
        FaceNotes& notes() const { return table->notes[index]; }
    };

    /// Some consecutive entries of `covers` or of `listed`.
    struct Run {
        int first = 0;
        int count = 0;
    };

    /// What a column has besides the planes.
    struct Annex {
        Run covers;
        std::array<Run, 2> faces;
        /// The sides on which its open span has a face with a covered one, as `side_bit`.
        unsigned mouths = 0;

        static unsigned side_bit(int axis, bool is_higher) { return 1U << (2 * axis + (is_higher ? 1 : 0)); }
    };

    /// Lays out some tiles, which are in order.
    void shape(const View& view, std::span<const ChunkId> ids);
    /// Chooses which of those are stepped. The others become dry wall, and no result depends on their being there.
    void select(const View& view, std::span<const ChunkId> ids);
    /// Stops the loaded faces that lead out of `tiles`.
    void close_borders() const;
    /// Sets `FaceBlock::shut` for the tiles as they are chosen.
    void shut_faces();
    /// Moves the dry listed faces that now have so much water on one side into the tables.
    void wake_faces(std::int32_t film);
    std::array<FaceTable*, 2> tables() { return {&covered, &open}; }

    const Annex& annex(int column) const { return annexes[annex_of[column]]; }
    bool is_covered(int span) const { return span >= arrays.plane; }
    Cover& cover(int span) { return covers[span - arrays.plane]; }
    const Cover& cover(int span) const { return covers[span - arrays.plane]; }
    std::int32_t top(int span) const { return is_covered(span) ? cover(span).top : wall; }
    /// Overfill counts as if it stood above the roof.
    std::int32_t level(int span) const { return arrays.bottom[span] + arrays.held[span]; }
    bool is_in_planes(int face_id) const { return face_id < 2 * arrays.plane; }
    /// The place in the world of an index into the planes.
    Int3 column_at(int index) const { return origin + Int3{index % arrays.stride, index / arrays.stride, 0}; }

    Arrays arrays;
    Int3 origin;
    /// Those that are stepped, in order, and those that are only laid out.
    std::vector<Tile> tiles;
    std::vector<Tile> idle;
    std::vector<Cover> covers;
    /// A plane of indices into `annexes`, whose first is empty.
    std::int32_t* annex_of = nullptr;
    std::vector<Annex> annexes;
    /// Those of covered spans come first.
    std::vector<ListedFace> listed;
    std::size_t covered_faces = 0;
    /// Those that have been wet: of covered spans, and of the planes.
    FaceTable covered;
    FaceTable open;
    std::vector<Spill> spilling;
    /// Only the parts in and around its tiles are ever touched, so a long river takes little of its bounding box.
    std::unique_ptr<std::int32_t[]> memory;
    std::size_t memory_size = 0;
};

/// How many layers the faces of a tile can reach, by the spans there and to the east and north.
int face_layers_in(const View& view, ChunkId tile);

/// The face of the planes to the east or north of a column.
inline Face open_face(const Arrays& arrays, int column, int axis) {
    const int along = arrays.step(axis);
    const int aside = arrays.step(1 - axis);
    const int id = axis * arrays.plane + column;
    const int other = (1 - axis) * arrays.plane + column;
    return {.id = id,
            .near = column,
            .far = column + along,
            .sill = std::max(arrays.bottom[column], arrays.bottom[column + along]),
            .in_line = {id - along, id + along},
            .beside = {id - aside, id + aside},
            .across = {{{other - aside, other - aside + along}, {other, other + along}}}};
}

}  // namespace retick::water
