#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/fire/burning.hpp"
#include "sim/systems/fire/plume.hpp"

namespace retick::fire {

/// Fire that spreads from voxel to voxel, and its smoke: see docs/fire.md.
class FireSystem final : public System {
public:
    static constexpr SystemInfo info{.name = "fire",
                                     .about = "Fire in terrain and things, which climbs, chars, smokes and is put out",
                                     .rules_version = 5,
                                     .phase = Phase::reactions,
                                     .period = period};

    explicit FireSystem(Setup& setup);
    static void migrations(Migrations& add);

    void step(Tick& tick) const override;

private:
    Rules rules_;
    Burning burning_;
    Plume smoke_;
    Plume steam_;
};

}  // namespace retick::fire
