#pragma once

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/water/column.hpp"

namespace retick::water {

/// Keeps `floor` and `ceiling` true to the terrain and to `moored`, whoever changed them, and moves the water that is
/// in the way.
class Survey {
public:
    explicit Survey(Setup& setup);

    /// Call it before using the spans. It costs what changed since the last call.
    void update(Tick& tick, Sink sink = Sink::by_falling) const;

private:
    Sleep sleep_;
};

}  // namespace retick::water
