#pragma once

#include <vector>

#include "sim/engine/math/box.hpp"

namespace retick {

struct Engine;

/// What sleep let the last tick step, for showing to people. Get it from `View::shared`. It is no part of the state,
/// so no rule may read it, and after a restore it knows nothing until a tick has run.
class Wakefulness {
public:
    explicit Wakefulness(const Engine& engine) : engine_(&engine) {}

    /// The voxels of each awake chunk. A tile reaches from the floor to the top of the world.
    std::vector<Box> boxes() const;

private:
    const Engine* engine_;
};

}  // namespace retick
