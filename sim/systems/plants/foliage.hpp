#pragma once

#include <cstdint>

#include "sim/systems/plants/clock.hpp"
#include "sim/systems/plants/fields.hpp"
#include "sim/systems/plants/species.hpp"

// Leaves that bud, turn, brown and fall.

namespace retick::plants {

/// The paint that a leaf was made with, plus `remembered_bit`, once it has shown another or has fallen.
inline constexpr Grid3<std::uint32_t> leaf_paint{"plants.leaf_paint"};
inline constexpr std::uint32_t remembered_bit = 1U << 25;

/// What the season and a tree's stress ask of its crown. Each share is of its leaves, in steps of 1/32, so that a
/// crown is gone through only when there is something to show.
struct Foliage {
    Foliage(const Clock& clock, const Species& species, const Tree& tree);

    /// In autumn's colour.
    Fixed turned;
    Fixed browned;
    /// Off the tree, for either reason.
    Fixed shed;
    /// Off the tree until spring.
    Fixed resting;
    bool has_seasons = false;
    /// Whether leaves may come. None falls for the season then.
    bool is_budding = false;

    /// All of it as one number, which is never 0.
    std::uint32_t key() const;
    /// The paint of a healthy leaf that was made with `own`.
    std::uint32_t paint(const Species& species, const Tree& tree, Int3 at, std::uint32_t own) const;
};

/// The `Tree::turned` of a tree that is planted now, and that of one which had `turned` before.
Fixed turned_when_planted(const Clock& clock);
Fixed turned_after(const Clock& clock, Fixed turned);

/// Sheds and paints a tree's leaves as `crown` asks, and brings out what `hours` allow of those that it lacks. The
/// outermost go first and come last, so each leaf stays joined to the wood.
void dress(Tick& tick, RowId id, const Foliage& crown, int hours);

}  // namespace retick::plants
