#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/water/flow.hpp"
#include "sim/systems/water/survey.hpp"

namespace retick::water {

/// Water that flows through virtual pipes between the free spans of neighbouring columns: see docs/water.md.
class WaterSystem final : public System {
public:
    static constexpr SystemInfo info{.name = "water",
                                     .about = "Water that flows, fills caves, levels out and comes to rest",
                                     .phase = Phase::fluids};

    explicit WaterSystem(Setup& setup);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

private:
    Rules rules_;
    Survey survey_;
    Flow flow_;
};

}  // namespace retick::water
