#pragma once

#include <span>

#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// Spent voxels glow until a tick that is a multiple of this, and then leave the terrain together. Each edit of the
/// terrain makes other systems look at it again, so few large ones cost less than many small ones.
inline constexpr int clearing_ticks = 30;

/// The automaton: flames heat their neighbours, which catch, burn through their fuel and leave a residue.
class Burning {
public:
    Burning(Setup& setup, const Rules& rules);

    /// Returns leaves, in order, among which are all that burn. The list holds until the turn ends.
    std::span<const ChunkId> step(Tick& tick) const;

private:
    const Rules* rules_;
    Sleep warm_;
};

}  // namespace retick::fire
