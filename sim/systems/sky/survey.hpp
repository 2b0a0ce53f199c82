#pragma once

#include "sim/systems/sky/rules.hpp"

namespace retick::sky {

/// Keeps the maps of terrain and things as they are seen from above, at the cost of what changed.
class Survey {
public:
    Survey(Setup& setup, const Rules& rules);

    /// Brings `roof`, `shelter`, `surface` and `ground` up to date.
    void update_tops(Tick& tick) const;
    /// Brings `hollow` up to date with `ground`.
    void update_hollows(Tick& tick) const;

private:
    const Rules* rules_;
    Sleep tops_;
    Sleep hollows_;
};

}  // namespace retick::sky
