#pragma once

#include "sim/systems/sky/fields.hpp"
#include "sim/systems/sky/rules.hpp"

namespace retick::sky {

/// The coarse grid of air: the sun's heat, and vapour that rises, spreads, drifts and condenses.
class Atmosphere {
public:
    Atmosphere(Setup& setup, const Rules& rules);

    /// Gives every surface the heat that the present sun would bring it to.
    void start(Tick& tick) const;
    /// Runs once in `air_ticks`.
    void step(Tick& tick) const;

private:
    /// Moves each surface's heat a share of the way to the sun's. The share has 32 fraction bits.
    void follow_sun(Tick& tick, std::int64_t share) const;

    const Rules* rules_;
    Sleep humid_;
};

/// Puts water and heat into the air. Places are columns of cells.
class AirWriter {
public:
    AirWriter(Tick& tick, const Rules& rules);

    /// The lowest cell of a column whose middle is not under the ground.
    int floor_of(int x, int y) const;
    void warm(int x, int y, std::int64_t amount) const;
    /// Turns water that the caller has given up into vapour, which takes its latent heat from the surface.
    void evaporate(int x, int y, std::int32_t amount) const;

private:
    const Rules* rules_;
    Grid2<std::int16_t>::Reader ground_;
    Grid3<std::int32_t>::Writer vapour_;
    Grid2<std::int64_t>::Writer heat_;
};

}  // namespace retick::sky
