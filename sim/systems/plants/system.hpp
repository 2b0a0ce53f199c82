#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/plants/life.hpp"
#include "sim/systems/plants/soil.hpp"
#include "sim/systems/plants/sward.hpp"

namespace retick::plants {

/// Trees, grass, the water in the soil, and the photosynthesis that they grow by: see docs/plants.md.
class PlantsSystem final : public System {
public:
    static constexpr SystemInfo info{
        .name = "plants",
        .about = "Trees and grass that grow, seed and wither by the sun, the soil and the season",
        .rules_version = 4,
        .phase = Phase::life,
        .period = ticks_per_second};

    explicit PlantsSystem(Setup& setup);
    static void migrations(Migrations& add);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

private:
    void declare_probes(Setup& setup) const;
    void photosynthesise(Tick& tick, Tree& tree, Fixed sun, Decimal pace) const;
    /// In litres.
    Decimal biomass(const World& world, const Tree& tree) const;

    Soil soil_;
    /// In `water::voxel_units`.
    Decimal water_per_step_;
    Fixed energy_per_step_;
    Decimal energy_per_litre_;
    /// What a voxel of a tree stands for, in `energy_units`.
    std::int64_t energy_per_voxel_;
    /// The health that a step takes or gives, at the usual pace of the calendar.
    Decimal wilting_;
    Decimal healing_;
    Life life_;
    Sward sward_;
};

}  // namespace retick::plants
