#pragma once

#include <cstddef>
#include <span>

#include "sim/space/model.hpp"

namespace retick {

/// As many as MagicaVoxel's largest object holds.
inline constexpr std::size_t vox_voxels_max = std::size_t{256} * 256 * 256;

/// What is visible in the first frame of a MagicaVoxel file, as one model. Throws InputError.
terrain::Model read_vox(std::span<const std::byte> bytes, std::size_t voxels_max = vox_voxels_max);

}  // namespace retick
