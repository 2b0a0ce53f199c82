#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/schedule/view.hpp"

// What other systems and presenters may read of plants. While the system is off there are no trees.

namespace retick::plants {

/// Energy and biomass count 65,536 to a unit.
inline constexpr std::int64_t energy_units = 1 << 16;

/// A row of `trees`.
struct Tree {
    /// All that photosynthesis has made, in `energy_units`.
    std::int64_t energy = 0;
    /// How many steps of photosynthesis it has had water for.
    std::int64_t steps = 0;
    /// The voxel of the trunk that stands on the ground.
    Int3 foot;
    /// The highest voxel that it still has, where a bird can perch. It is `foot` once nothing is left.
    Int3 top;
    /// Every voxel that it ever had is within this many of `foot`, east, west, north and south.
    std::int32_t spread = 0;
    /// The permanent id from its data.
    std::int32_t species = 0;
    /// From 0 to 1.
    Fixed health;
    /// The voxels that it has now, and the leaves that it was planted with.
    std::int32_t wood = 0;
    /// In voxels.
    std::int32_t leaves = 0;
    /// In voxels.
    std::int32_t full_leaves = 0;

    /// Whether any of its voxels is left.
    bool is_standing() const { return wood + leaves > 0; }
    /// Whether enough of the crown is left to keep off the rain.
    bool gives_cover() const { return leaves > full_leaves / 2; }

    static void columns(Columns<Tree>& add) {
        add("energy", &Tree::energy);
        add("steps", &Tree::steps);
        add("foot", &Tree::foot);
        add("top", &Tree::top);
        add("spread", &Tree::spread);
        add("species", &Tree::species);
        add("health", &Tree::health);
        add("wood", &Tree::wood);
        add("leaves", &Tree::leaves);
        add("full_leaves", &Tree::full_leaves);
    }
};
/// A felled tree keeps its row, because undo may bring it back, until a new tree needs its slot.
inline constexpr Table<Tree> trees{"plants.trees"};

/// Which tree a voxel belongs to: its row's slot in the low bits, with `leaf_bit` for foliage, and `lost_bit` while the
/// terrain holds something else there.
inline constexpr Grid3<std::uint16_t> member{"plants.member"};
/// See `member`.
inline constexpr std::uint16_t lost_bit = 1 << 15;
/// See `member`.
inline constexpr std::uint16_t leaf_bit = 1 << 14;
/// The most trees that can stand at once, which is also the last slot.
inline constexpr std::uint16_t trees_max = leaf_bit - 1;

/// The slot of the tree that a value of `member` is part of now; 0 if none.
constexpr std::uint32_t slot_in(std::uint16_t mark) {
    return (mark & lost_bit) != 0 ? 0 : mark & trees_max;
}

/// The id of the tree that a voxel is part of; 0 if none.
inline RowId tree_at(const View& view, Int3 voxel) {
    return view.read(trees).id_at(slot_in(view.read(member).at(voxel)));
}

/// Every voxel that a tree has now, foliage included, in order of x, y and z. To fell it, send them in a
/// `terrain::Loosen`.
std::vector<Int3> voxels_of(const View& view, const Tree& tree);

/// The water in the soil under each square of `soil_cell` columns a side, in `water::voxel_units`.
inline constexpr Grid2<std::int64_t> soil_water{"plants.soil_water"};
/// The side of a cell of `soil_water`, in voxels.
inline constexpr int soil_cell = 8;

/// The square of the distance between two columns.
constexpr std::int64_t level_distance_squared(Int3 a, Int3 b) {
    const Int3 way = a - b;
    return std::int64_t{way.x} * way.x + std::int64_t{way.y} * way.y;
}

/// The tree whose foot is nearest to a column, of those for which `suits(const Tree&)` holds; the oldest on a tie,
/// and null if there is none.
template <class Suits>
const Tree* nearest_tree(const View& view, Int3 from, Suits&& suits) {
    const Tree* nearest = nullptr;
    view.read(trees).for_each([&](RowId /*id*/, const Tree& tree) {
        if (!suits(tree)) return;
        if (nearest == nullptr || level_distance_squared(tree.foot, from) < level_distance_squared(nearest->foot, from))
            nearest = &tree;
    });
    return nearest;
}

}  // namespace retick::plants
