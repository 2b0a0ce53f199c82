#pragma once

#include "sim/systems/compounds/clouds.hpp"

// What goes on within one microbe.

namespace retick::compounds {

/// Sets a newborn's health, lifespan and heading.
void begin_life(Microbe& microbe, const Species& species, Random random);

/// Takes nutrients from its cell, and is harmed by the agents there.
void absorb(Microbe& microbe, const Rules& rules, Clouds& water);

/// Runs its processes, pays its upkeep, grows unless it is crowded, and ages. `abilities` are its species', in the
/// present light. Returns what it ejects.
Amounts metabolise(Microbe& microbe, const Rules& rules, std::span<const Ability> abilities, bool is_crowded);

/// Moves most of the nutrients of `food` into storage, and returns what is ejected to make room.
Amounts digest(Microbe& microbe, const Rules& rules, Amounts& food);

/// Halves a microbe that has two bodies, and returns the other half.
Microbe divide(Microbe& microbe, const Rules& rules, Random random);

/// All the matter in a microbe.
Remains remains_of(const Microbe& microbe, const Rules& rules);

}  // namespace retick::compounds
