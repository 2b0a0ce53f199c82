#pragma once

#include <string>

#include "sim/engine/schedule/config.hpp"
#include "sim/engine/schedule/system.hpp"

namespace retick {

/// For `RunOptions::accelerators`: the Vulkan back end of each module that has one. `device` is as for a Renderer, and
/// is opened only when a system asks.
AcceleratorFactory vulkan_accelerators(const SystemList& systems, std::string device);

}  // namespace retick
