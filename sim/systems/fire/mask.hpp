#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "sim/engine/state/layout.hpp"

namespace retick::fire {

/// The voxels of a leaf that have one x.
inline constexpr int slice_cells = leaf_side * leaf_side;

/// A bit for each voxel of a leaf, in the order of their indices: a word for each x.
using LeafMask = std::array<std::uint64_t, leaf_side>;

/// The voxels for which `test(index)` holds. A test without branches runs on vectors.
template <class Test>
LeafMask mask_where(const Test& test) {
    std::array<std::uint8_t, leaf_cells> flags;
    for (int index = 0; index < leaf_cells; ++index) flags[index] = test(index) ? 1 : 0;
    // Multiplying by this lines up the low bits of eight bytes in the top one.
    constexpr std::uint64_t line_up = 0x0102'0408'1020'4080;
    LeafMask mask;
    for (int x = 0; x < leaf_side; ++x) {
        std::uint64_t slice = 0;
#pragma GCC unroll 8
        for (int first = 0; first < slice_cells; first += leaf_side) {
            std::uint64_t column = 0;
            std::memcpy(&column, &flags[x * slice_cells + first], sizeof(column));
            slice |= column * line_up >> (slice_cells - leaf_side) << first;
        }
        mask[x] = slice;
    }
    return mask;
}

/// Calls `visit(int index)` for the voxels of a mask, in order.
template <class Visit>
void for_each_set(const LeafMask& mask, const Visit& visit) {
    for (int x = 0; x < leaf_side; ++x) {
        for (std::uint64_t bits = mask[x]; bits != 0; bits &= bits - 1) visit(x * slice_cells + std::countr_zero(bits));
    }
}

}  // namespace retick::fire
