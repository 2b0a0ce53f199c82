#pragma once

#include <cstdint>
#include <optional>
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
    /// The part of `energy` that it has in store for growth. It holds as much as its own voxels took.
    std::int64_t reserve = 0;
    /// The random number that its branches follow from.
    std::uint64_t shape = 0;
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
    /// In voxels, as it is now.
    std::int32_t wood = 0;
    /// In voxels.
    std::int32_t leaves = 0;
    /// With those that it has lost or shed.
    std::int32_t full_leaves = 0;
    /// With what it has lost.
    std::int32_t full_wood = 0;
    /// The places where it has or could have a leaf, as last counted.
    std::int32_t buds = 0;
    /// The leaves that it lacks only until spring.
    std::int32_t resting = 0;
    /// Of its figure, in voxels; 0 for a model, which keeps its size.
    std::int32_t height = 0;
    /// What it grows to, in voxels.
    std::int32_t full_height = 0;
    /// The part of the next voxel of height that it has earned.
    Fixed growth;
    /// Days of drought or flood, less those of recovery. From `lethal_stress` it is dead, and they count on.
    Fixed stress;
    /// The share of its leaves that are in autumn's colour.
    Fixed turned;
    /// Which of its species' palettes it has.
    std::int32_t palette = 0;
    /// Stands for the season and the stress that its leaves show; 0 while they have yet to catch up.
    std::uint32_t crown_key = 0;

    /// In days.
    static constexpr int lethal_stress = 35;

    /// Whether any of its voxels is left.
    bool is_standing() const { return wood + leaves > 0; }
    /// Whether it stands, and can still come into leaf.
    bool is_alive() const { return is_standing() && stress < Fixed::whole(lethal_stress); }
    /// Whether enough of the crown is left to keep off the rain.
    bool gives_cover() const { return leaves > full_leaves / 2; }

    static void columns(Columns<Tree>& add) {
        add("energy", &Tree::energy);
        add("steps", &Tree::steps);
        add("reserve", &Tree::reserve);
        add("shape", &Tree::shape);
        add("foot", &Tree::foot);
        add("top", &Tree::top);
        add("spread", &Tree::spread);
        add("species", &Tree::species);
        add("health", &Tree::health);
        add("wood", &Tree::wood);
        add("leaves", &Tree::leaves);
        add("full_leaves", &Tree::full_leaves);
        add("full_wood", &Tree::full_wood);
        add("buds", &Tree::buds);
        add("resting", &Tree::resting);
        add("height", &Tree::height);
        add("full_height", &Tree::full_height);
        add("growth", &Tree::growth);
        add("stress", &Tree::stress);
        add("turned", &Tree::turned);
        add("palette", &Tree::palette);
        add("crown_key", &Tree::crown_key);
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

/// The colour, as 0xRRGGBB, of the leaves that drift down from a tree in autumn or in drought; nothing while none do.
std::optional<std::uint32_t> falling_leaves(const View& view, const Tree& tree);

/// A row of `seeds`.
struct Seed {
    /// The voxel above the ground where it fell.
    Int3 at;
    /// As in Tree.
    std::int32_t species = 0;
    /// As in Tree.
    std::int32_t palette = 0;
    /// The game hours that it has lain.
    std::int32_t hours = 0;

    static void columns(Columns<Seed>& add) {
        add("at", &Seed::at);
        add("species", &Seed::species);
        add("palette", &Seed::palette);
        add("hours", &Seed::hours);
    }
};
/// Those that have fallen and have yet to sprout.
inline constexpr Table<Seed> seeds{"plants.seeds"};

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
