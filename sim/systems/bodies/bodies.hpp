#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// Rigid bodies of voxels that collide, bear loads and break.
class Bodies final : public System {
public:
    static constexpr SystemInfo info{.name = "bodies",
                                     .about = "Rigid bodies of voxels that collide, bear loads, break and explode",
                                     .rules_version = 3,
                                     .phase = Phase::motion};

    explicit Bodies(Setup& setup);

    void step(Tick& tick) const override;
};

}  // namespace retick
