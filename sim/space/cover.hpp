#pragma once

#include <functional>

#include "sim/space/ground.hpp"

namespace retick::space {

/// How much of a box is open to a blast at a point, from 0 to 1, by nine rays. Solid terrain covers it, but for the
/// voxels right beside the blast and those that it `breaks`, if that is given.
Fixed exposure_to(const Ground& ground, Vec3 blast, const Aabb& bounds, const std::function<bool(Int3)>& breaks = {});

}  // namespace retick::space
