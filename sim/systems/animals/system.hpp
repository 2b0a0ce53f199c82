#pragma once

#include "sim/engine/schedule/system.hpp"

namespace retick::animals {

/// Creatures that walk, fly and swim, and react to the world: see docs/animals.md.
class AnimalsSystem final : public System {
public:
    static constexpr SystemInfo info{.name = "animals",
                                     .about = "Animals that walk, flock and swim, and react to danger, rain and night",
                                     .rules_version = 3,
                                     .phase = Phase::life};

    explicit AnimalsSystem(Setup& setup);

    void step(Tick& tick) const override;
};

}  // namespace retick::animals
