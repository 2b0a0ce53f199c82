#pragma once

#include <cstdint>

#include "sim/space/materials.hpp"

namespace retick::terrain {

/// How many cells of a leaf of bytes, such as materials, hold a value.
int count_in_leaf(const std::uint8_t* cells, std::uint8_t value);

/// The voxels of one material in the part of a box that lies in the world.
std::int64_t count_material(const View& view, const Box& box, MaterialId id);

/// Likewise, the voxels that are not air.
std::int64_t count_voxels(const View& view, const Box& box);

/// The height of the top of a column's highest solid voxel; 0 if it has none.
int surface_height(const View& view, int x, int y);

}  // namespace retick::terrain
