#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/systems/fire/mask.hpp"
#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// The ways from a voxel or a leaf to itself and its 26 neighbours.
inline constexpr Box neighbourhood = Box{{}, {}}.grown(1);

/// Whether a voxel and its neighbour at `way` share a face, or are joined by the faces of voxels between them that
/// `is_open(Int3 way)` accepts. Those are given from the first voxel too.
template <class IsOpen>
bool is_linked(Int3 way, const IsOpen& is_open) {
    const int axes = way.x * way.x + way.y * way.y + way.z * way.z;
    if (axes <= 1) return true;
    const std::array<Int3, 3> steps{{{0, 0, way.z}, {way.x, 0, 0}, {0, way.y, 0}}};
    for (const Int3 first : steps) {
        if (first == Int3{} || !is_open(first)) continue;
        if (axes == 2) return true;
        for (const Int3 second : steps) {
            if (second != first && is_open(first + second)) return true;
        }
    }
    return false;
}

/// How much of a flame's heat reaches each neighbour, in the wind of one step.
class Draught {
public:
    static constexpr int weight_bits = 10;

    /// Both vectors are along the axes of the grid that burns.
    Draught(const Rules& rules, Vec3 wind, Vec3 up = Vec3::along(2));

    /// `way` leads from the flame to the neighbour, by at most one voxel along each axis.
    std::int32_t weight(Int3 way) const { return weights_[way.x + 1][way.y + 1][way.z + 1]; }

private:
    std::array<std::array<std::array<std::int32_t, 3>, 3>, 3> weights_{};
};

/// The flames of one leaf that give heat, which embers do not.
class Blaze {
public:
    explicit Blaze(std::span<const std::uint8_t, leaf_cells> flames);

    /// Those that lie in or touch the leaf that is `way` from this one, by at most one leaf along each axis.
    LeafMask facing(Int3 way) const;
    /// Whether there are any such.
    bool reaches(Int3 way) const;
    /// Above that of embers.
    std::uint8_t strength(int index) const { return flames_[index] - embers; }

private:
    const std::uint8_t* flames_;
    LeafMask lit_;
    /// All its slices laid over each other.
    std::uint64_t outline_ = 0;
};

/// The flames in one leaf and in the voxels around it.
class Glow {
public:
    /// `way` leads from the blaze's leaf to this one.
    void add(const Blaze& blaze, Int3 way);

    /// The voxels that have a flame, or one among their 26 neighbours.
    LeafMask near_flames() const;
    /// The sum of the flames around a voxel of the leaf, each times its weight.
    std::int32_t falling_on(Int3 offset, const Draught& draught) const;
    /// The part of that sum that walls keep off: see `is_linked`.
    template <class IsOpen>
    std::int32_t screened(Int3 offset, const Draught& draught, const IsOpen& is_open) const {
        std::int32_t sum = 0;
        neighbourhood.for_each([&](Int3 way) {
            const std::uint8_t strength = flames_[offset.x + way.x + 1][offset.y + way.y + 1][offset.z + way.z + 1];
            if (strength != 0 && !is_linked(way, is_open)) sum += strength * draught.weight(way * -1);
        });
        return sum;
    }

private:
    static constexpr int side = leaf_side + 2;

    std::array<std::array<std::array<std::uint8_t, side>, side>, side> flames_{};
    /// For each x, the places in a slice of the leaf that are within a voxel of its flames along y and z.
    std::array<std::uint64_t, side> halos_{};
};

}  // namespace retick::fire
