#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "render/gpu/gpu.hpp"
#include "sim/engine/error.hpp"

namespace retick {
namespace {

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

bool matches(const DeviceInfo& device, std::string_view wanted) {
    if (wanted.empty()) return true;
    if (wanted.find_first_not_of("0123456789") == std::string_view::npos) return wanted == std::to_string(device.index);
    // Mesa's software driver is known as lavapipe, but calls itself llvmpipe.
    const std::string word = lower_case(wanted) == "lavapipe" ? "llvmpipe" : lower_case(wanted);
    return lower_case(device.name + " " + device.driver).find(word) != std::string::npos;
}

std::ptrdiff_t rank(const DeviceInfo& device) {
    constexpr std::array<std::string_view, 4> best_first = {"discrete", "integrated", "virtual", "cpu"};
    return std::ranges::find(best_first, device.kind) - best_first.begin();
}

}  // namespace

const DeviceInfo& choose_device(std::span<const DeviceInfo> devices, std::string_view wanted) {
    if (devices.empty()) {
        throw EnvironmentError(
            "no Vulkan device was found; install a driver (Debian's mesa-vulkan-drivers needs no GPU or display), "
            "or check hashes alone with --no-frames");
    }
    const DeviceInfo* best = nullptr;
    std::string choices;
    for (const DeviceInfo& device : devices) {
        if (matches(device, wanted) && (best == nullptr || rank(device) < rank(*best))) best = &device;
        choices += fmt::format("{}{} \"{}\"", choices.empty() ? "" : ", ", device.index, device.name);
    }
    if (best == nullptr) {
        throw EnvironmentError(
            fmt::format("no Vulkan device matches \"{}\"; give --device the index or a part of the "
                        "name of one of these: {}",
                        wanted, choices));
    }
    return *best;
}

}  // namespace retick
