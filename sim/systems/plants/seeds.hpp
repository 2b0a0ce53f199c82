#pragma once

#include "sim/systems/plants/clock.hpp"
#include "sim/systems/plants/soil.hpp"

namespace retick::plants {

/// Seeds beyond this many are lost.
inline constexpr std::uint32_t seed_slots = 1U << 14;

/// Scatters what seeds a healthy tree ripens in so many days. Only one of half its full height bears any.
void drop_seeds(Tick& tick, const Clock& clock, RowId id, Fixed days);

/// Once a seed has lain a while, and its soil is warm and moist, it sprouts if it has light and room, and else is lost.
void tend_seeds(Tick& tick, const Clock& clock, const Soil& soil);

}  // namespace retick::plants
