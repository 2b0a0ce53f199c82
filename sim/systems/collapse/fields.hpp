#pragma once

#include <array>
#include <cstdint>

#include "sim/space/edit.hpp"

namespace retick::collapse {

/// A box of voxels that an edit replaced, around which something may now float.
struct Cut {
    Int3 low;
    Int3 high;
    terrain::StrokeId stroke = 0;
    /// The material that it held.
    std::uint32_t material = 0;

    static void columns(Columns<Cut>& add) {
        add("low", &Cut::low);
        add("high", &Cut::high);
        add("stroke", &Cut::stroke);
        add("material", &Cut::material);
    }
};

/// A piece of debris fits a cube of this side.
inline constexpr int piece_side = 4;

struct Piece {
    /// Of the cube's low corner, in voxels.
    Vec3 position;
    /// In voxels a tick.
    Vec3 velocity;
    terrain::StrokeId stroke = 0;
    /// In ticks.
    std::uint32_t age = 0;

    static void columns(Columns<Piece>& add) {
        add("position", &Piece::position);
        add("velocity", &Piece::velocity);
        add("stroke", &Piece::stroke);
        add("age", &Piece::age);
    }
};

struct PieceVoxel {
    /// As in the field `terrain.colour`.
    std::uint32_t colour = 0;
    MaterialId material = air;
    /// From the cube's low corner.
    std::array<std::uint8_t, 3> place{};

    Int3 offset() const { return {place[0], place[1], place[2]}; }

    static void columns(Columns<PieceVoxel>& add) {
        add("colour", &PieceVoxel::colour);
        add("material", &PieceVoxel::material);
        add("place", &PieceVoxel::place);
    }
    friend bool operator==(const PieceVoxel&, const PieceVoxel&) = default;
};

/// The cuts since the last step, all under id 0.
inline constexpr Blob<Cut> cuts{"collapse.cuts"};
inline constexpr Table<Piece> pieces{"collapse.pieces"};
/// Under the id of each piece, in order of x, y and z.
inline constexpr Blob<PieceVoxel> piece_voxels{"collapse.piece_voxels"};

}  // namespace retick::collapse
