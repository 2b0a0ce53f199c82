#pragma once

#include <span>

#include "sim/systems/fire/rules.hpp"

namespace retick::fire {

/// The smoke moves once in this many ticks.
inline constexpr int smoke_ticks = 10;

/// Smoke rises from the flames, drifts with the wind, spreads and thins.
class Smoke {
public:
    Smoke(Setup& setup, const Rules& rules);

    /// `alight` holds every leaf of the terrain that burns.
    void step(Tick& tick, std::span<const ChunkId> alight) const;

private:
    /// How far all smoke moves in this step, in cells.
    Vec3 shift_of(const View& view) const;
    void drift(Tick& tick) const;
    void emit(Tick& tick, std::span<const ChunkId> alight) const;

    const Rules* rules_;
    Sleep smoky_;
    /// The cells that 1 m/s covers in a step.
    Fixed stride_;
    /// In m/s.
    Fixed rising_;
    /// The share that is left after a step.
    Fixed kept_;
};

}  // namespace retick::fire
