#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/hex/rules.hpp"

namespace retick {

/// A plane of its own, on which objects move freely over wrapped hexagonal cells, collide, merge and react.
class Hex final : public System {
public:
    static constexpr SystemInfo info{.name = "hex",
                                     .about = "Objects that collide, merge and react on a wrapped hexagonal plane",
                                     .phase = Phase::motion};

    explicit Hex(Setup& setup);

    void step(Tick& tick) const override;

private:
    const hex::Rules& rules_;
};

}  // namespace retick
