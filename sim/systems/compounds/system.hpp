#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/compounds/clouds.hpp"

namespace retick::compounds {

/// Compounds in the world's water or in a dish, and the microbes that live on them.
class CompoundsSystem final : public System {
public:
    static constexpr SystemInfo info{
        .name = "compounds",
        .about = "Clouds of compounds, and microbes that live, hunt, divide and die in them",
        .rules_version = 3,
        .phase = Phase::life};

    explicit CompoundsSystem(Setup& setup);

    void step(Tick& tick) const override;

private:
    const Rules& rules_;
    Habitat dish_;
};

}  // namespace retick::compounds
