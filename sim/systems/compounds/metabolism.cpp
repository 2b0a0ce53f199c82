#include "sim/systems/compounds/metabolism.hpp"

#include <algorithm>

namespace retick::compounds {
namespace {

/// Health changes by this in a step: a microbe with no energy at all dies in 20 s, and a fed one heals as fast.
constexpr Fine health_per_step = one / 20 / steps_per_second;
constexpr Fine digested_share = one * 3 / 4;

/// Returns whether it was paid in full.
bool pay_upkeep(Microbe& microbe, const Species& species, int energy) {
    Fine& stock = microbe.bag.amounts[energy];
    const Fine paid = std::clamp<Fine>(stock, 0, species.upkeep);
    stock -= paid;
    if (paid == species.upkeep) return true;
    microbe.health -= times(health_per_step, one - over(paid, species.upkeep));
    return false;
}

void grow(Microbe& microbe, const Species& species) {
    Fine gained = std::min(species.growth, 2 * one - microbe.bodies);
    for (const auto [compound, count] : species.body) gained = std::min(gained, microbe.bag.amounts[compound] / count);
    if (gained <= 0) return;
    for (const auto [compound, count] : species.body) microbe.bag.amounts[compound] -= gained * count;
    microbe.bodies += gained;
}

}  // namespace

void begin_life(Microbe& microbe, const Species& species, Random random) {
    microbe.health = one;
    // Lifespans differ, or a pond that was seeded at once would die at once.
    microbe.steps_left = random.with(0).between(species.lifespan_steps / 2, species.lifespan_steps * 3 / 2);
    microbe.heading = random.with(1).share();
    microbe.meals = 0;
}

void absorb(Microbe& microbe, const Rules& rules, Clouds& water) {
    const Species& species = species_of(microbe, rules);
    const Economy economy(rules.compounds, species.storage);
    const int cell = cell_of(microbe.at, rules);
    // Each nutrient has an equal claim on the room, and as much again is left for what the processes make.
    const Fine room = std::max<Fine>(economy.free_room(microbe.bag), 0) / (std::ssize(species.nutrients) + 1);
    for (const int compound : species.nutrients) {
        Fine& cloud = water.at(cell, compound);
        const Fine fits = over(room + economy.reserved_room(microbe.bag, compound), rules.compounds[compound].volume);
        const Fine taken = std::clamp<Fine>(times(cloud, species.uptake), 0, fits);
        cloud -= taken;
        microbe.bag.amounts[compound] += taken;
    }
    for (const int agent : species.poisons) {
        microbe.health -= std::clamp<Fine>(times(water.at(cell, agent), rules.compounds[agent].harm), 0, 2 * one);
    }
}

Amounts metabolise(Microbe& microbe, const Rules& rules, std::span<const Ability> abilities, bool is_crowded) {
    const Species& species = species_of(microbe, rules);
    const Economy economy(rules.compounds, species.storage);
    economy.process(microbe.bag, abilities);
    if (pay_upkeep(microbe, species, rules.energy) && microbe.health > 0) {
        microbe.health = std::min(microbe.health + health_per_step, one);
        if (!is_crowded) grow(microbe, species);
    }
    --microbe.steps_left;
    if (microbe.resting_steps > 0) --microbe.resting_steps;
    return economy.eject(microbe.bag);
}

Amounts digest(Microbe& microbe, const Rules& rules, Amounts& food) {
    const Species& species = species_of(microbe, rules);
    for (const int compound : species.nutrients) {
        const Fine taken = times(food[compound], digested_share);
        food[compound] -= taken;
        microbe.bag.amounts[compound] += taken;
    }
    microbe.resting_steps = species.handling_steps;
    ++microbe.meals;
    return Economy(rules.compounds, species.storage).eject(microbe.bag);
}

Microbe divide(Microbe& microbe, const Rules& rules, Random random) {
    ++microbe.generation;
    Microbe twin = microbe;
    twin.bodies /= 2;
    microbe.bodies -= twin.bodies;
    for (int compound = 0; compound < rules.compound_count(); ++compound) {
        twin.bag.amounts[compound] /= 2;
        microbe.bag.amounts[compound] -= twin.bag.amounts[compound];
    }
    begin_life(microbe, species_of(microbe, rules), random.with(0));
    begin_life(twin, species_of(microbe, rules), random.with(1));
    twin.heading = microbe.heading + Fixed::ratio(1, 2);
    return twin;
}

Remains remains_of(const Microbe& microbe, const Rules& rules) {
    Remains left{microbe.bag.amounts, microbe.at, microbe.height};
    add_body(microbe, rules, left.amounts);
    for (int compound = 0; compound < rules.compound_count(); ++compound) {
        if (!rules.compounds[compound].is_matter) left.amounts[compound] = 0;
    }
    return left;
}

}  // namespace retick::compounds
