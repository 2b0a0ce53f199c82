#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/motion/forces.hpp"

namespace retick {

/// Moves entities, stacks them, and breaks what they overload.
class Motion final : public System {
public:
    static constexpr SystemInfo info{
        .name = "motion", .about = "Entities that walk, fall, stack and break their supports", .phase = Phase::motion};

    explicit Motion(Setup& setup);

    void step(Tick& tick) const override;

private:
    motion::Forces forces_;
};

}  // namespace retick
