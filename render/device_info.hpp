#pragma once

#include <string>
#include <vector>

namespace retick {

struct DeviceInfo {
    int index = 0;
    std::string name;
    std::string kind;  ///< "discrete", "integrated", "virtual", "cpu" or "other".
    std::string driver;
    std::string api_version;
};

/// The Vulkan devices that can run compute shaders. It is empty where there is no Vulkan.
std::vector<DeviceInfo> list_devices();

}  // namespace retick
