#pragma once

#include <cstdint>

#include "sim/systems/collapse/events.hpp"
#include "sim/systems/collapse/fields.hpp"
#include "sim/systems/collapse/rules.hpp"

namespace retick::collapse {

/// The voxels that became debris, less those that landed, vanished or were recalled.
inline constexpr Account booked{"ledger.debris"};

/// Breaks a chunk into pieces of debris.
void burst(Tick& tick, const Rules& rules, const Detached& chunk);
/// Moves each piece by one tick, and lands what meets the ground.
void fall(Tick& tick, const Rules& rules);
/// Removes the pieces that fell by a stroke.
void recall(Tick& tick, terrain::StrokeId stroke);
std::int64_t count_debris(const View& view);

}  // namespace retick::collapse
