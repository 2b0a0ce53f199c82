#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/schedule/tick.hpp"

namespace retick::water {

/// Lets the pressure in flooded caves follow a pond that is lowered as a whole. Left to the rule, the stale pressure
/// would stir the pond each time that the sun or the soil took from it.
class FloodedCaves {
public:
    /// Notes the caves, and the water at their mouths.
    explicit FloodedCaves(const View& view);

    /// Changes each cave's pressure by as much as that water has changed since, on average.
    void follow(Tick& tick) const;

private:
    /// Places are a column and a layer.
    struct Cave {
        std::vector<Int3> spans;
        /// The spans without pressure that it is open to, once for each face.
        std::vector<Int3> mouths;
        std::int64_t held_at_mouths = 0;
    };

    std::vector<Cave> caves_;
};

}  // namespace retick::water
