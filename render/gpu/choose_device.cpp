#include "render/gpu/choose_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <set>
#include <string>
#include <utility>
#include <vector>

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

/// A variable by which a scheduler tells a job which of one vendor's GPUs are its own. Vulkan's drivers ignore them.
struct Allotment {
    std::uint32_t vendor;
    std::string_view variable;
};
constexpr std::array allotments{Allotment{0x10de, "CUDA_VISIBLE_DEVICES"}, Allotment{0x1002, "ROCR_VISIBLE_DEVICES"},
                                Allotment{0x1002, "HIP_VISIBLE_DEVICES"}, Allotment{0x8086, "ZE_AFFINITY_MASK"}};
constexpr std::string_view job_variable = "SLURM_JOB_ID";

/// Schedulers count a vendor's GPUs in the order of their PCI addresses, and Vulkan in any order, or twice over when
/// two drivers serve one.
std::size_t place_on_bus(const DeviceInfo& device, std::span<const DeviceInfo> devices) {
    const auto key = [](const DeviceInfo& each) {
        return std::pair(each.pci_address, each.pci_address.empty() ? each.index : 0);
    };
    std::set<std::pair<std::string, int>> before;
    for (const DeviceInfo& other : devices) {
        if (other.vendor == device.vendor && other.kind != "cpu" && key(other) < key(device)) before.insert(key(other));
    }
    return before.size();
}

std::vector<std::string> entries_of(std::string_view list) {
    std::vector<std::string> entries(1);
    for (const char letter : lower_case(list)) {
        if (letter == ',') entries.emplace_back();
        if (letter != ',' && letter != ' ') entries.back() += letter;
    }
    return entries;
}

bool is_number(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Whether a list of numbers or UUIDs, such as `2,3` or `GPU-6f1c`, has a device.
bool is_listed(const DeviceInfo& device, std::span<const DeviceInfo> devices, std::string_view list) {
    std::vector<std::string> entries = entries_of(list);
    std::set<std::size_t> places;
    for (const DeviceInfo& other : devices) {
        if (other.vendor == device.vendor && other.kind != "cpu") places.insert(place_on_bus(other, devices));
    }
    // Where the job can see only its own GPUs, the list may still count those of the whole node, or name slices.
    const auto is_opaque = [](const std::string& entry) { return is_number(entry) || entry.starts_with("mig-"); };
    if (entries.size() == places.size() && std::ranges::all_of(entries, is_opaque)) return true;
    return std::ranges::any_of(entries, [&](std::string& entry) {
        if (!entry.starts_with("gpu-")) return entry == std::to_string(place_on_bus(device, devices));
        std::erase(entry, '-');
        return entry.size() > 3 && device.uuid.starts_with(entry.substr(3));
    });
}

/// Whether a device is this process's to use, and what says so; nothing does outside a job.
struct Permit {
    bool is_given = true;
    std::string source;
};

Permit permit_for(const DeviceInfo& device, std::span<const DeviceInfo> devices, const GpuVariables& variables) {
    if (device.kind == "cpu") return {};
    for (const auto& [vendor, variable] : allotments) {
        const auto found = variables.find(variable);
        if (vendor != device.vendor || found == variables.end()) continue;
        return {is_listed(device, devices, found->second), fmt::format("{}={}", variable, found->second)};
    }
    return variables.contains(job_variable) ? Permit{false, "this Slurm job"} : Permit{};
}

std::string reason_for(const DeviceInfo& chosen, std::span<const DeviceInfo> devices, std::string_view wanted,
                       const GpuVariables& variables) {
    const Permit own = permit_for(chosen, devices, variables);
    if (!wanted.empty()) return fmt::format("--device {} names it", wanted);
    if (own.is_given && !own.source.empty()) return own.source + " gives it to this process";
    for (const DeviceInfo& other : devices) {
        const Permit permit = permit_for(other, devices, variables);
        if (!permit.is_given && rank(other) < rank(chosen))
            return fmt::format("device {} is not given to this process by {}", other.index, permit.source);
    }
    if (devices.size() == 1) return "it is the only device";
    return chosen.kind == "cpu" ? "Vulkan lists no GPU"
                                : fmt::format("it is the first {} device, the most powerful kind here", chosen.kind);
}

}  // namespace

GpuVariables gpu_variables() {
    GpuVariables variables;
    const auto note = [&](std::string_view name) {
        if (const char* value = std::getenv(std::string(name).c_str())) variables.emplace(name, value);
    };
    for (const Allotment& allotment : allotments) note(allotment.variable);
    note(job_variable);
    return variables;
}

DeviceInfo choose_device(std::span<const DeviceInfo> devices, std::string_view wanted, const GpuVariables& variables) {
    if (devices.empty()) {
        throw EnvironmentError(
            "no Vulkan device was found; install a driver (Debian's mesa-vulkan-drivers needs no GPU or display), "
            "or check hashes alone with --no-frames");
    }
    const auto is_given = [&](const DeviceInfo& device) { return permit_for(device, devices, variables).is_given; };
    const auto order = [&](const DeviceInfo& device) { return std::pair(!is_given(device), rank(device)); };
    const DeviceInfo* best = nullptr;
    std::string choices;
    for (const DeviceInfo& device : devices) {
        if (matches(device, wanted) && (best == nullptr || order(device) < order(*best))) best = &device;
        choices += fmt::format("{}{} \"{}\"", choices.empty() ? "" : ", ", device.index, device.name);
    }
    if (best == nullptr) {
        throw EnvironmentError(
            fmt::format("no Vulkan device matches \"{}\"; give --device the index or a part of the "
                        "name of one of these: {}",
                        wanted, choices));
    }
    if (wanted.empty() && !is_given(*best)) {
        throw EnvironmentError(
            fmt::format("no Vulkan device is given to this process by {}; ask for a GPU, as with --gres=gpu:1, install "
                        "mesa-vulkan-drivers, or give --device one of these: {}",
                        permit_for(*best, devices, variables).source, choices));
    }
    DeviceInfo chosen = *best;
    chosen.why_chosen = reason_for(chosen, devices, wanted, variables);
    return chosen;
}

}  // namespace retick
