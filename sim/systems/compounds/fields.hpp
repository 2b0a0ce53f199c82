#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/systems/compounds/bag.hpp"

namespace retick::compounds {

/// A place or a velocity on the pond, in cells.
struct Spot {
    /// East.
    Fixed x;
    /// North.
    Fixed y;

    static void columns(Columns<Spot>& add) {
        add("x", &Spot::x);
        add("y", &Spot::y);
    }
};

/// A row of `microbes`.
struct Microbe {
    /// What it has in storage.
    Bag bag;
    /// How many times its species' body its organelles hold: 1 at birth, and 2 when it is ready to divide.
    Fine bodies = 0;
    /// From 1, and it dies at 0.
    Fine health = 0;
    /// In cells.
    Spot at;
    /// For each tick until the next step.
    Spot velocity;
    /// In turns, anticlockwise from east.
    Fixed heading;
    /// An index into `Rules::species`.
    std::uint32_t species = 0;
    /// Divisions since its ancestor was seeded.
    std::int32_t generation = 0;
    /// Until it dies of age, and until it can eat again.
    std::int32_t steps_left = 0;
    /// See `steps_left`.
    std::int32_t resting_steps = 0;
    /// How many it has eaten.
    std::int32_t meals = 0;
    /// In voxels, just over the bed of its pool, which tells that from others above and below it. It is 0 in a dish,
    /// and until it has been in water.
    Fine height = 0;

    static void columns(Columns<Microbe>& add) {
        add("", &Microbe::bag);
        add("bodies", &Microbe::bodies);
        add("health", &Microbe::health);
        add("at", &Microbe::at);
        add("velocity", &Microbe::velocity);
        add("heading", &Microbe::heading);
        add("species", &Microbe::species);
        add("generation", &Microbe::generation);
        add("steps_left", &Microbe::steps_left);
        add("resting_steps", &Microbe::resting_steps);
        add("meals", &Microbe::meals);
        add("height", &Microbe::height);
    }
};

/// What is left of a dead microbe.
struct Remains {
    /// In units of each compound.
    Amounts amounts{};
    /// In cells.
    Spot at;
    /// As that of a Microbe.
    Fine height = 0;

    static void columns(Columns<Remains>& add) {
        add("amount", &Remains::amounts);
        add("at", &Remains::at);
        add("height", &Remains::height);
    }
};

/// A layer for each compound.
inline constexpr Grid2<Fine> clouds{"compounds.clouds"};
/// The living, at most `microbes_max`.
inline constexpr Table<Microbe> microbes{"compounds.microbes"};
/// The dead, until they dissolve or are eaten.
inline constexpr Table<Remains> remains{"compounds.remains"};

/// The most that live at once.
inline constexpr int microbes_max = 100'000;

/// A fault may have put the index out of range.
inline int species_index(const Microbe& microbe, const Rules& rules) {
    return static_cast<int>(std::min<std::size_t>(microbe.species, rules.species.size() - 1));
}
/// Its entry in the rules.
inline const Species& species_of(const Microbe& microbe, const Rules& rules) {
    return rules.species[species_index(microbe, rules)];
}

/// The nearest spot on the pond.
inline Spot within_banks(Spot spot, const Rules& rules) {
    return {{std::clamp(spot.x.raw, 0, rules.width * Fixed::unit - 1)},
            {std::clamp(spot.y.raw, 0, rules.height * Fixed::unit - 1)}};
}
/// The index of the cell nearest to a spot, with x running fastest.
inline int cell_of(Spot spot, const Rules& rules) {
    const Spot inside = within_banks(spot, rules);
    return inside.y.floor() * rules.width + inside.x.floor();
}
/// With 32 fraction bits.
inline Fine squared_distance(Spot a, Spot b) {
    const Vec3 gap{a.x - b.x, a.y - b.y, {}};
    return wide_dot(gap, gap);
}

/// Adds what a microbe's organelles are made of.
inline void add_body(const Microbe& microbe, const Rules& rules, Amounts& total) {
    for (const auto [compound, count] : species_of(microbe, rules).body) total[compound] += microbe.bodies * count;
}

}  // namespace retick::compounds
