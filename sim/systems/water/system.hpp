#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/water/flow.hpp"
#include "sim/systems/water/survey.hpp"

namespace retick::water {

/// Shallow water in the free spans of each column, and drops in the air between them: see docs/water.md.
class WaterSystem final : public System {
public:
    static constexpr SystemInfo info{.name = "water",
                                     .about = "Water that flows, fills caves, levels out and comes to rest",
                                     .rules_version = 3,
                                     .phase = Phase::fluids};

    explicit WaterSystem(Setup& setup);

    static void migrations(Migrations& add);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

private:
    Rules rules_;
    Survey survey_;
    Flow flow_;
};

}  // namespace retick::water
