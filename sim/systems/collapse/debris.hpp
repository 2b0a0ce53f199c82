#pragma once

#include <cstdint>

#include "sim/systems/collapse/collapse.hpp"
#include "sim/systems/collapse/rules.hpp"

namespace retick::collapse {

/// The voxels that became debris, less those that landed, vanished or were recalled.
inline constexpr Account booked{"ledger.debris"};

/// Makes the pieces occupants, which stop nothing and can be pushed.
void publish_debris(Setup& setup);
/// Takes a chunk that is handed over, and breaks it into pieces of debris.
void burst(Tick& tick, const Rules& rules, const Detached& chunk);
/// Moves each piece by one tick, and lands what meets the ground.
void fall(Tick& tick, const Rules& rules);
/// Removes the pieces that fell by a stroke.
void recall(Tick& tick, terrain::StrokeId stroke);
std::int64_t count_debris(const View& view);

}  // namespace retick::collapse
