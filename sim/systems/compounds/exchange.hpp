#pragma once

#include <cstdint>

#include "sim/space/ash.hpp"
#include "sim/space/edit.hpp"
#include "sim/systems/compounds/fields.hpp"

// Matter that enters the pond from the rest of the world, or leaves it.

namespace retick::compounds {

/// The most atoms of an element in a pond. No sum of amounts can then overflow.
inline constexpr std::int64_t atoms_max = 500'000'000;

/// The element of which the pond has no room for `copies` times some amounts; null if all fit.
const Element* overflowing(const View& view, const Rules& rules, const Amounts& amounts, std::int64_t copies);

/// Books the elements of `copies` times some amounts.
void book(Tick& tick, const Rules& rules, const Amounts& amounts, std::int64_t copies);

/// Adds to the clouds what has burnt or rotted in the water or over it.
void feed(Tick& tick, const Rules& rules, const terrain::Edited& edited);
void feed(Tick& tick, const Rules& rules, const space::Ash& ash);

}  // namespace retick::compounds
