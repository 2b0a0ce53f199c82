#pragma once

#include "sim/engine/schedule/setup.hpp"

namespace retick::water {

/// Keeps `floor` and `ceiling` true to the terrain, whoever changed either, and moves the water that is in the way.
class Survey {
public:
    explicit Survey(Setup& setup);

    /// Call it before using the spans. It costs what changed since the last call.
    void update(Tick& tick) const;

private:
    Sleep sleep_;
};

}  // namespace retick::water
