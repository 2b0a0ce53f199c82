#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/sky/atmosphere.hpp"
#include "sim/systems/sky/calendar.hpp"
#include "sim/systems/sky/moods.hpp"
#include "sim/systems/sky/showers.hpp"
#include "sim/systems/sky/survey.hpp"
#include "sim/systems/sky/wetting.hpp"

namespace retick::sky {

/// The day, its weather and the water cycle: see docs/sky.md.
class SkySystem final : public System {
public:
    static constexpr SystemInfo info{.name = "sky",
                                     .about = "Sun, moon and seasons, weather, rain and the water cycle",
                                     .rules_version = 5,
                                     .phase = Phase::weather};

    explicit SkySystem(Setup& setup);
    static void migrations(Migrations& add);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

private:
    Rules rules_;
    Calendar calendar_;
    Moods moods_;
    Survey survey_;
    Wetting wetting_;
    Atmosphere atmosphere_;
    Showers showers_;
};

}  // namespace retick::sky
