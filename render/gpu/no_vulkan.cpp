// Stands in for vulkan_gpu.cpp and the shaders in a build with RETICK_VULKAN off.

#include "render/gpu/gpu.hpp"
#include "render/tracer/shaders.hpp"
#include "sim/engine/error.hpp"

namespace retick {

std::vector<DeviceInfo> list_devices() {
    return {};
}

std::unique_ptr<Gpu> open_gpu(std::string_view /*wanted*/, std::span<const BufferKind> /*bindings*/,
                              const GpuLimits& /*at_most*/) {
    throw EnvironmentError(
        "this retick was built without Vulkan; configure it with -DRETICK_VULKAN=ON, or check hashes alone with "
        "--no-frames");
}

std::span<const EmbeddedFile> shader_files() {
    return {};
}

}  // namespace retick
