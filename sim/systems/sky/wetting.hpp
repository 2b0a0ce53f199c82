#pragma once

#include "sim/systems/sky/rules.hpp"

namespace retick::sky {

/// What happens at the surface: rain lands, soaks away or joins the water, and films, puddles and ponds give vapour.
class Wetting {
public:
    Wetting(Setup& setup, const Rules& rules);

    /// Adds this tick's rain to what will land in the next round.
    void gather_rain(Tick& tick) const;
    /// Has a round run as soon as the sky's step ends. Call it once in `round_ticks`.
    static void call_round(Tick& tick);

private:
    void run_round(Tick& tick) const;

    const Rules* rules_;
    Sleep damp_;
};

}  // namespace retick::sky
