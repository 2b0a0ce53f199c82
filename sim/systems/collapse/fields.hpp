#pragma once

#include <array>
#include <cstdint>

#include "sim/space/edit.hpp"

namespace retick::collapse {

/// A box of voxels that an edit replaced, around which something may now float.
struct Cut {
    /// Its first voxel.
    Int3 low;
    /// Its last voxel.
    Int3 high;
    /// The stroke that it is part of, or 0.
    terrain::StrokeId stroke = 0;
    /// The material that it held.
    std::uint32_t material = 0;

    /// See Columns.
    static void columns(Columns<Cut>& add) {
        add("low", &Cut::low);
        add("high", &Cut::high);
        add("stroke", &Cut::stroke);
        add("material", &Cut::material);
    }
};

/// A piece of debris fits a cube of this side, in voxels.
inline constexpr int piece_side = 4;

/// A part of a chunk, in the air.
struct Piece {
    /// Of the cube's low corner, in voxels.
    Vec3 position;
    /// In voxels a tick.
    Vec3 velocity;
    /// The stroke that it fell by, or 0.
    terrain::StrokeId stroke = 0;
    /// In ticks.
    std::uint32_t age = 0;

    /// See Columns.
    static void columns(Columns<Piece>& add) {
        add("position", &Piece::position);
        add("velocity", &Piece::velocity);
        add("stroke", &Piece::stroke);
        add("age", &Piece::age);
    }
};

/// One voxel of a piece.
struct PieceVoxel {
    /// As in the field `terrain.colour`.
    std::uint32_t colour = 0;
    /// Never air.
    MaterialId material = air;
    /// From the cube's low corner, from 0 to 3 voxels.
    std::array<std::uint8_t, 3> place{};

    /// The same as an Int3.
    Int3 offset() const { return {place[0], place[1], place[2]}; }

    /// See Columns.
    static void columns(Columns<PieceVoxel>& add) {
        add("colour", &PieceVoxel::colour);
        add("material", &PieceVoxel::material);
        add("place", &PieceVoxel::place);
    }
    /// Whether all members are the same.
    friend bool operator==(const PieceVoxel&, const PieceVoxel&) = default;
};

/// The cuts since the last step, as a PagedList.
inline constexpr Blob<Cut> cuts{"collapse.cuts"};
/// The debris that is in the air.
inline constexpr Table<Piece> pieces{"collapse.pieces"};
/// Under the id of each piece, in order of x, y and z.
inline constexpr Blob<PieceVoxel> piece_voxels{"collapse.piece_voxels"};

}  // namespace retick::collapse
