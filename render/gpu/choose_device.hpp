#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "render/device_info.hpp"

namespace retick {

/// Environment variables, by name.
using GpuVariables = std::map<std::string, std::string, std::less<>>;

/// Those of this process that say which GPUs it was given.
GpuVariables gpu_variables();

/// The device with `wanted` as its index, or in its name or driver in any letter case, with its `why_chosen`. Of
/// several, or with nothing wanted, it takes one that the process was given, and of those the most powerful kind.
/// Throws EnvironmentError when there is none.
DeviceInfo choose_device(std::span<const DeviceInfo> devices, std::string_view wanted,
                         const GpuVariables& variables = {});

}  // namespace retick
