#pragma once

#include <cstdint>
#include <string>

#include "sim/engine/schedule/simulation.hpp"

namespace retick::viewer {

/// In the terrain and in bodies.
std::int64_t count_voxels(Simulation& simulation);

/// "off", or how far the networks have come.
std::string learning_status(Simulation& simulation);

}  // namespace retick::viewer
