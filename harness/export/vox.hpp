#pragma once

#include <cstdint>

#include "harness/io/files.hpp"
#include "render/scene/scene.hpp"

namespace retick {

/// Writes a scene for MagicaVoxel, on the world's own grid, and returns the number of voxels. Throws EnvironmentError.
std::int64_t write_vox(const Path& path, const render::Scene& scene);

}  // namespace retick
