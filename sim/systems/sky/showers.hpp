#pragma once

#include "sim/systems/sky/rules.hpp"

namespace retick::sky {

/// Lets condensed water fall, splash and warm the ground.
class Showers {
public:
    Showers(Setup& setup, const Rules& rules);

    void step(Tick& tick) const;

private:
    const Rules* rules_;
    Sleep showering_;
};

}  // namespace retick::sky
