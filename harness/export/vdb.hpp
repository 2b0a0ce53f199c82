#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/io/files.hpp"
#include "render/scene/scene.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

struct ExportedGrid {
    std::string name;
    /// Those that are not zero, which are the active ones in the file.
    std::int64_t voxels = 0;
};

/// Writes each column of each grid of a state as an OpenVDB grid, in metres. With a simulation, which holds that state,
/// it adds the volumes of its systems, and with its scene the mists and flames. Throws EnvironmentError.
std::vector<ExportedGrid> write_vdb(const Path& path, const State& state, Decimal voxel_metres, std::int64_t tick,
                                    const Simulation* simulation, const render::Scene* scene);

}  // namespace retick
