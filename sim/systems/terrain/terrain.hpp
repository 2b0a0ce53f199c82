#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick {

/// The voxels that hold still, and the commands that shape them.
class Terrain final : public System {
public:
    static constexpr SystemInfo info{.name = "terrain",
                                     .about = "The voxels that hold still, and the commands that shape them",
                                     .phase = Phase::terrain,
                                     .always_on = true};

    explicit Terrain(Setup& setup);
};

}  // namespace retick
