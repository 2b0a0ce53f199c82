#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>

#include "sim/fire/rules.hpp"

namespace retick::fire {

/// How much of a flame's heat reaches each neighbour, in the wind of one step.
class Draught {
public:
    static constexpr int weight_bits = 10;

    Draught(const Rules& rules, Vec3 wind);

    /// `way` leads from the flame to the neighbour, by at most one voxel along each axis.
    std::int32_t weight(Int3 way) const { return weights_[way.x + 1][way.y + 1][way.z + 1]; }

private:
    std::array<std::array<std::array<std::int32_t, 3>, 3>, 3> weights_{};
};

/// The flames in one leaf and in the voxels around it. Places are offsets within the leaf.
class Glow {
public:
    Glow(const Grid3<std::uint8_t>::Reader& flames, Int3 origin);

    /// A bit for each voxel of a column that has a flame among its 26 neighbours.
    unsigned near_flames(int x, int y) const;
    /// The sum of the neighbours' flames, each times its weight.
    std::int32_t falling_on(Int3 offset, const Draught& draught) const;

private:
    static constexpr int side = leaf_side + 2;

    void add_leaf(std::span<const std::uint8_t, leaf_cells> cells, Int3 shift);

    /// Above that of embers.
    std::array<std::array<std::array<std::uint8_t, side>, side>, side> flames_{};
    /// A bit for each voxel of a column where that is not 0.
    std::array<std::array<std::uint16_t, side>, side> lit_{};
};

/// A bit for each cell that is not 0 in a column of a leaf, which begins at index `first`.
template <class Cell>
inline unsigned bits_of_column(std::span<const Cell, leaf_cells> cells, int first) {
    // The cells of a word are tested together: adding carries any low bit of a cell into its top one, and multiplying
    // lines the top bits up.
    constexpr int cell_bits = 8 * sizeof(Cell);
    constexpr int word_cells = 64 / cell_bits;
    constexpr std::uint64_t tops = ~std::uint64_t{0} / std::numeric_limits<Cell>::max() << (cell_bits - 1);
    constexpr std::uint64_t line_up = sizeof(Cell) == 1 ? 0x0002'0408'1020'4081 : 0x0000'2000'4000'8001;
    unsigned bits = 0;
    for (int z = 0; z < leaf_side; z += word_cells) {
        std::uint64_t word = 0;
        std::memcpy(&word, &cells[first + z], sizeof(word));
        const std::uint64_t set = (((word & ~tops) + ~tops) | word) & tops;
        bits |= static_cast<unsigned>(set * line_up >> (64 - word_cells)) << z;
    }
    return bits;
}

}  // namespace retick::fire
