#pragma once

#include <string>

#include "sim/engine/schedule/config.hpp"

namespace retick {

/// For `RunOptions::accelerators`: the Vulkan back end of each system that has one. `device` is as for a Renderer, and
/// is opened only when a system asks.
AcceleratorFactory vulkan_accelerators(std::string device);

}  // namespace retick
