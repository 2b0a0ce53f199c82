#include <fmt/core.h>

#include "render/gpu/gpu.hpp"

namespace retick {

EnvironmentError device_failure(int result, std::string_view call, std::string_view device) {
    constexpr int out_of_host_memory = -1;
    constexpr int out_of_device_memory = -2;
    constexpr int device_lost = -4;
    const std::string name = device.empty() ? "the Vulkan device" : fmt::format("the Vulkan device \"{}\"", device);
    std::string what = fmt::format("failed ({});", call);
    if (result == device_lost) {
        what = fmt::format(
            "was lost ({}), as happens when its driver resets it or it is removed; run the command again,", call);
    } else if (result == out_of_host_memory || result == out_of_device_memory) {
        what = fmt::format("is out of memory ({}); close other programs that use it,", call);
    }
    return EnvironmentError(
        fmt::format("{} {} try another with --device, or check hashes alone with --no-frames", name, what));
}

}  // namespace retick
