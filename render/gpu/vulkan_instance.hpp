#pragma once

// Only vulkan_gpu.cpp includes this: Vulkan's headers take seconds to compile, so they are compiled once.

#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_SMART_HANDLE

#include <fmt/format.h>

#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include <vulkan/vulkan_raii.hpp>

#include "render/device_info.hpp"
#include "sim/engine/error.hpp"

namespace retick {

/// The Vulkan loader and an instance, with the devices that can compute.
class VulkanInstance {
public:
    struct Candidate {
        vk::raii::PhysicalDevice device;
        std::uint32_t queue_family;
    };

    /// Without a loader or a driver, it has no devices.
    explicit VulkanInstance(bool validate) {
        // Mesa's layer for choosing a device asks the display, and complains where there is none. We choose ourselves.
        [[maybe_unused]] static const int quiet = setenv("NODEVICE_SELECT", "1", 0);
        try {
            context_.emplace();
            create(validate);
            for (vk::raii::PhysicalDevice& device : instance_.enumeratePhysicalDevices()) consider(std::move(device));
        } catch (const vk::LayerNotPresentError&) {
            throw EnvironmentError("RETICK_VALIDATE=1 needs the validation layer; install vulkan-validationlayers");
        } catch (const std::runtime_error&) {
            devices_.clear();
        }
    }

    const std::vector<DeviceInfo>& devices() const { return devices_; }
    const Candidate& candidate(const DeviceInfo& device) const { return candidates_[device.index]; }

    /// Throws what the validation layer has said since the last call, if anything.
    void raise_complaints() {
        const std::scoped_lock lock(mutex_);
        if (complaints_.empty()) return;
        throw EnvironmentError("the Vulkan validation layer reports:" + std::exchange(complaints_, {}));
    }

private:
    void create(bool validate) {
        const vk::ApplicationInfo application{.pApplicationName = "retick", .apiVersion = VK_API_VERSION_1_1};
        vk::InstanceCreateInfo info{.pApplicationInfo = &application};
        if (!validate) {
            instance_ = context_->createInstance(info);
            return;
        }
        const char* layer = "VK_LAYER_KHRONOS_validation";
        const std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
        const auto hazards = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
        const vk::ValidationFeaturesEXT features{.enabledValidationFeatureCount = 1,
                                                 .pEnabledValidationFeatures = &hazards};
        info.pNext = &features;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.enabledExtensionCount = extensions.size();
        info.ppEnabledExtensionNames = extensions.data();
        instance_ = context_->createInstance(info);

        using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
        using Type = vk::DebugUtilsMessageTypeFlagBitsEXT;
        messenger_ = instance_.createDebugUtilsMessengerEXT({.messageSeverity = Severity::eWarning | Severity::eError,
                                                             .messageType = Type::eValidation | Type::ePerformance,
                                                             .pfnUserCallback = note_complaint,
                                                             .pUserData = this});
    }

    /// The types are those of Vulkan's C interface in Debian 12's Vulkan-Hpp, and its own in Debian 13's.
    template <class Severity, class Type, class Data>
    static VKAPI_ATTR VkBool32 VKAPI_CALL note_complaint(Severity /*severity*/, Type /*type*/, const Data* data,
                                                         void* self) {
        auto& instance = *static_cast<VulkanInstance*>(self);
        const std::scoped_lock lock(instance.mutex_);
        instance.complaints_.append("\n").append(data->pMessage);
        return VK_FALSE;
    }

    void consider(vk::raii::PhysicalDevice device) {
        const auto families = device.getQueueFamilyProperties();
        for (std::uint32_t family = 0; family < families.size(); ++family) {
            if (!(families[family].queueFlags & vk::QueueFlagBits::eCompute)) continue;
            devices_.push_back(describe(device, static_cast<int>(devices_.size())));
            candidates_.push_back({std::move(device), family});
            return;
        }
    }

    static DeviceInfo describe(const vk::raii::PhysicalDevice& device, int index) {
        const vk::PhysicalDeviceProperties properties = device.getProperties();
        const std::uint32_t api = properties.apiVersion;
        DeviceInfo info{
            index, properties.deviceName.data(), kind_name(properties.deviceType), "unknown",
            fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(api), VK_API_VERSION_MINOR(api), VK_API_VERSION_PATCH(api))};
        if (api >= VK_API_VERSION_1_2) {
            const auto chain =
                device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties>();
            const auto& driver = chain.get<vk::PhysicalDeviceDriverProperties>();
            info.driver = driver.driverName.data();
            if (driver.driverInfo[0] != '\0') info.driver.append(" ").append(driver.driverInfo.data());
        }
        identify(device, properties, info);
        return info;
    }

    /// Adds the names by which a cluster's scheduler knows it.
    static void identify(const vk::raii::PhysicalDevice& device, const vk::PhysicalDeviceProperties& properties,
                         DeviceInfo& info) {
        info.vendor = properties.vendorID;
        if (properties.apiVersion < VK_API_VERSION_1_1) return;
        const auto ids = device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceIDProperties>();
        for (const std::uint8_t byte : ids.get<vk::PhysicalDeviceIDProperties>().deviceUUID)
            info.uuid += fmt::format("{:02x}", byte);
        for (const vk::ExtensionProperties& extension : device.enumerateDeviceExtensionProperties()) {
            if (std::string_view(extension.extensionName.data()) != VK_EXT_PCI_BUS_INFO_EXTENSION_NAME) continue;
            const auto chain =
                device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDevicePCIBusInfoPropertiesEXT>();
            const auto& bus = chain.get<vk::PhysicalDevicePCIBusInfoPropertiesEXT>();
            info.pci_address =
                fmt::format("{:04x}:{:02x}:{:02x}.{}", bus.pciDomain, bus.pciBus, bus.pciDevice, bus.pciFunction);
        }
    }

    static const char* kind_name(vk::PhysicalDeviceType type) {
        if (type == vk::PhysicalDeviceType::eDiscreteGpu) return "discrete";
        if (type == vk::PhysicalDeviceType::eIntegratedGpu) return "integrated";
        if (type == vk::PhysicalDeviceType::eVirtualGpu) return "virtual";
        return type == vk::PhysicalDeviceType::eCpu ? "cpu" : "other";
    }

    std::mutex mutex_;
    std::string complaints_;
    std::optional<vk::raii::Context> context_;
    vk::raii::Instance instance_ = nullptr;
    vk::raii::DebugUtilsMessengerEXT messenger_ = nullptr;
    std::vector<Candidate> candidates_;
    std::vector<DeviceInfo> devices_;
};

}  // namespace retick
