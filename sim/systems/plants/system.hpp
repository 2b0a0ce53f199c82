#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/plants/soil.hpp"

namespace retick::plants {

/// Trees, the water in the soil, and the photosynthesis that turns one into more of the other: see docs/plants.md.
class PlantsSystem final : public System {
public:
    static constexpr SystemInfo info{.name = "plants",
                                     .about = "Trees that draw water from the soil and turn sunlight into biomass",
                                     .rules_version = 2,
                                     .phase = Phase::life,
                                     .period = ticks_per_second};

    explicit PlantsSystem(Setup& setup);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

private:
    void declare_probes(Setup& setup) const;
    void photosynthesise(Tick& tick, Tree& tree, Fixed sun) const;
    /// In litres.
    Decimal biomass(const World& world, const Tree& tree) const;

    Soil soil_;
    /// In `water::voxel_units`.
    Decimal water_per_step_;
    Fixed energy_per_step_;
    Decimal energy_per_litre_;
    /// The health that a step takes or gives.
    Fixed wilting_;
    Fixed healing_;
};

}  // namespace retick::plants
