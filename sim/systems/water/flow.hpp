#pragma once

#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// Moves the water between spans, in and around the tiles where it is not at rest.
class Flow {
public:
    Flow(Setup& setup, const Rules& rules);

    /// The spans must be up to date.
    void step(Tick& tick) const;

private:
    Rules rules_;
    Sleep sleep_;
};

}  // namespace retick::water
