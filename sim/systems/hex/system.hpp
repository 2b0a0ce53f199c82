#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/hex/rules.hpp"

namespace retick::hex {

/// A plane of its own, on which objects move freely over wrapped hexagonal cells, collide, merge and react.
class HexSystem final : public System {
public:
    static constexpr SystemInfo info{.name = "hex",
                                     .about = "Objects that collide, merge and react on a wrapped hexagonal plane",
                                     .rules_version = 2,
                                     .phase = Phase::motion};

    explicit HexSystem(Setup& setup);
    static void migrations(Migrations& add);

    void step(Tick& tick) const override;

private:
    const Rules& rules_;
};

}  // namespace retick::hex
