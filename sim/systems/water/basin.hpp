#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// The floor of a column beyond a basin. No water is as high.
inline constexpr std::int32_t wall = 1 << 30;
/// A face's `inertia` counts this many to a column's length.
inline constexpr std::int32_t inertia_unit = 16;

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

/// A face with all that its rule reads. `near` is the span to the west or south.
struct Face {
    int id = 0;
    int near = 0;
    int far = 0;
    /// The heights between which it is open.
    std::int32_t sill = 0;
    std::int32_t lintel = wall;
    /// The faces in line with it, behind `near` and beyond `far`.
    std::array<int, 2> in_line{};
    /// The faces beside it, on the lower and the higher side of the other axis.
    std::array<int, 2> beside{};
    /// On each of those sides, the faces of `near` and of `far`.
    std::array<std::array<int, 2>, 2> across{};

    /// The height of opening that stands for its share of a hole in the floor.
    std::int32_t throat = wall;
    /// The length of water that it must set moving.
    std::int32_t inertia = inertia_unit;
    /// Its flux in this substep if that flies off, and so is not in `Arrays::flux`.
    std::int32_t flown = 0;
};

/// A face that the planes alone cannot step: one of a covered span, one next to such a face, or one at a ledge.
struct ListedFace : Face {
    /// In the planes, of `near`.
    int column = 0;
    std::int16_t axis = 0;
    /// In the fields.
    std::int16_t layer = 0;
    /// Whether one of its spans reaches more than a step below the sill.
    bool is_ledge = false;
    /// Whether that span goes on under the other's floor.
    bool overhangs = false;
    /// Whether `in_line`, `beside` and `across` are set.
    bool is_linked = false;
    /// What has left the ledge in this tick, with the sign of its flux; and at what speed and depth.
    std::int32_t spilt = 0;
    std::int32_t spilt_speed = 0;
    std::int32_t spilt_depth = 0;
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

        Strip strip() const { return {corner, divide_up(size.x, Strip::lanes) * Strip::lanes, size.y}; }
    };

    /// The little of a listed face that tells whether it is dry or still, as most are.
    struct Sill {
        int id = 0;
        int near = 0;
        int far = 0;
        std::int32_t height = 0;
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
        /// Whether its open span has a face with a covered one.
        bool is_mouth = false;
    };

    /// Lays out some tiles, which are in order.
    void shape(const View& view, std::span<const ChunkId> ids);
    /// Finds the faces around a listed one. That waits until it is wet, which most never are.
    void link(ListedFace& face) const;

    const Annex& annex(int column) const { return annexes[annex_of[column]]; }
    bool is_covered(int span) const { return span >= arrays.plane; }
    Cover& cover(int span) { return covers[span - arrays.plane]; }
    const Cover& cover(int span) const { return covers[span - arrays.plane]; }
    std::int32_t top(int span) const { return is_covered(span) ? cover(span).top : wall; }
    /// Overfill counts as if it stood above the roof.
    std::int32_t level(int span) const { return arrays.bottom[span] + arrays.held[span]; }
    bool is_in_planes(int face_id) const { return face_id < 2 * arrays.plane; }
    bool is_in_planes(const Face& face) const { return is_in_planes(face.id); }
    const Sill& sill_of(const ListedFace* face) const { return sills[face - listed.data()]; }
    /// The place in the world of an index into the planes.
    Int3 column_at(int index) const { return origin + Int3{index % arrays.stride, index / arrays.stride, 0}; }

    Arrays arrays;
    Int3 origin;
    std::vector<Tile> tiles;
    std::vector<Cover> covers;
    /// A plane of indices into `annexes`, whose first is empty.
    std::int32_t* annex_of = nullptr;
    std::vector<Annex> annexes;
    /// Those of covered spans come first.
    std::vector<ListedFace> listed;
    std::size_t covered_faces = 0;
    std::vector<Sill> sills;
    /// The listed faces that have more than a film on one side, in order.
    std::vector<ListedFace*> wet;
    /// Those that have spilt in this tick.
    std::vector<ListedFace*> spilling;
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
