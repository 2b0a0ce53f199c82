#pragma once

#include <vector>

#include "sim/systems/motion/crowd.hpp"

namespace retick::motion {

/// Passes each solid's mass down to all that it stands on, in proportion to the area of contact, and sets every
/// `load_g`. It returns the voxels of terrain that bear more than they can, in order.
std::vector<Int3> weigh(const View& view, const Ground& ground, std::vector<Mover>& movers);

}  // namespace retick::motion
