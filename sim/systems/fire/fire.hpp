#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/fire/burning.hpp"
#include "sim/systems/fire/smoke.hpp"

namespace retick {

/// Fire that spreads from voxel to voxel, and its smoke: see docs/fire.md.
class Fire final : public System {
public:
    static constexpr SystemInfo info{.name = "fire",
                                     .about = "Fire that climbs, runs with the wind, chars, smokes and is put out",
                                     .phase = Phase::reactions,
                                     .period = fire::period};

    explicit Fire(Setup& setup);

    void step(Tick& tick) const override;

private:
    fire::Rules rules_;
    fire::Burning burning_;
    fire::Smoke smoke_;
};

}  // namespace retick
