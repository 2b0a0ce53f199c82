#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/sky/atmosphere.hpp"
#include "sim/systems/sky/calendar.hpp"
#include "sim/systems/sky/moods.hpp"
#include "sim/systems/sky/showers.hpp"
#include "sim/systems/sky/survey.hpp"
#include "sim/systems/sky/wetting.hpp"

namespace retick {

/// The day, its weather and the water cycle: see docs/sky.md.
class Sky final : public System {
public:
    static constexpr SystemInfo info{.name = "sky",
                                     .about = "Sun, moon and seasons, weather, rain and the water cycle",
                                     .rules_version = 2,
                                     .phase = Phase::weather};

    explicit Sky(Setup& setup);

    void start(Tick& tick) const override;
    void step(Tick& tick) const override;

private:
    sky::Rules rules_;
    sky::Calendar calendar_;
    sky::Moods moods_;
    sky::Survey survey_;
    sky::Wetting wetting_;
    sky::Atmosphere atmosphere_;
    sky::Showers showers_;
};

}  // namespace retick
