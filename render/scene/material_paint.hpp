#pragma once

#include <cstdint>

#include "render/scene/brick.hpp"
#include "sim/space/materials.hpp"

namespace retick::render {

/// The paint of a voxel that is not air, from its values of `terrain.material` and `terrain.colour`. It has
/// the material's form and finish.
Paint paint_of(const Materials& materials, MaterialId material, std::uint32_t colour = 0);

}  // namespace retick::render
