#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace retick {

struct DeviceInfo {
    int index = 0;
    std::string name;
    std::string kind;  ///< "discrete", "integrated", "virtual", "cpu" or "other".
    std::string driver;
    std::string api_version;
    std::uint32_t vendor = 0;  ///< Its PCI id.
    std::string uuid;          ///< As 32 hexadecimal digits, if the driver gives it.
    std::string pci_address;   ///< Such as 0000:3b:00.0, if the driver gives it.
    std::string why_chosen;    ///< Only of the device in use.
};

/// The Vulkan devices that can run compute shaders. It is empty where there is no Vulkan.
std::vector<DeviceInfo> list_devices();

}  // namespace retick
