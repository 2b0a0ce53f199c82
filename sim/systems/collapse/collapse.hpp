#pragma once

#include "sim/engine/schedule/system.hpp"
#include "sim/systems/collapse/rules.hpp"

namespace retick {

/// Finds what a carve or a burn has left floating, and lets it fall.
class Collapse final : public System {
public:
    static constexpr SystemInfo info{.name = "collapse",
                                     .about = "Finds what a carve or a burn has left floating, and lets it fall",
                                     .phase = Phase::structure};

    explicit Collapse(Setup& setup);

    void step(Tick& tick) const override;

private:
    void detach(Tick& tick) const;

    collapse::Rules rules_;
};

}  // namespace retick
