#pragma once

#include "sim/sky/rules.hpp"

namespace retick::sky {

/// What happens at the surface: rain lands, soaks away or joins the water, and films, puddles and ponds give vapour.
class Wetting {
public:
    Wetting(Setup& setup, const Rules& rules);

    /// Adds this tick's rain to what will land in the next round.
    void gather_rain(Tick& tick) const;
    /// Runs once in `round_ticks`.
    void run_round(Tick& tick) const;

private:
    const Rules* rules_;
    Sleep damp_;
};

}  // namespace retick::sky
