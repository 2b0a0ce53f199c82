#pragma once

#include "sim/engine/math/vec3.hpp"
#include "sim/systems/hex/fields.hpp"

namespace retick::hex {

class Rules;

/// The height of the board's underside, in voxels: the first multiple of 8 above all terrain.
inline constexpr Global<std::int32_t> board_height{"hex.board_height"};

/// Where the plane lies in the world: a board that fills its footprint above any terrain, or the setting `board`. The
/// parallelogram is cut and rejoined as a rectangle, which its wrapping allows.
struct Board {
    /// `hex` must be on.
    explicit Board(const View& view);

    /// In voxels. `height` is in cells above the board.
    Vec3 locate(Position at, Fixed height) const;
    /// The middle of an object's underside, in voxels.
    Vec3 locate(const Object& object) const;
    /// How finely the board is made: from 1 to 32 of its own voxels to a cell.
    int voxels_per_cell() const;

    /// The frame round the board.
    static constexpr Int2 margin{one / 2, one / 2};
    /// In its own voxels.
    static constexpr int thickness = 4;

    /// In cells.
    Int2 size;
    /// The sides of the rectangle, in 1/65,536 of d.
    Int2 period;
    /// The same with the frame.
    Int2 extent;
    /// d, in voxels of the world.
    Fixed cell_width;
    /// The south-west corner of its underside, in voxels.
    Vec3 corner;
};

/// The width of an object, as a share of d. Heavier ones are larger, within what keeps them apart.
Fixed size_of(const Object& object, const Rules& rules);

/// For the system `hex` alone: keeps the board above the terrain, and publishes the objects as occupants.
void declare_board(Setup& setup, const Rules& rules);
/// For the system `hex` alone: lays the board on the terrain as it is.
void lay_board(Tick& tick);

}  // namespace retick::hex
