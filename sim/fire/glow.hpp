#pragma once

#include <array>
#include <cstdint>
#include <cstring>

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
unsigned bits_of_column(std::span<const Cell, leaf_cells> cells, int first) {
    constexpr std::array<Cell, leaf_side> zeros{};
    if (std::memcmp(&cells[first], zeros.data(), sizeof(zeros)) == 0) return 0;
    unsigned bits = 0;
    for (int z = 0; z < leaf_side; ++z) bits |= (cells[first + z] != 0 ? 1U : 0U) << z;
    return bits;
}

}  // namespace retick::fire
