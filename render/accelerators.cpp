#include "render/accelerators.hpp"

#include <utility>

#include "render/hex/hex_backend.hpp"

namespace retick {

AcceleratorFactory vulkan_accelerators(std::string device) {
    return [device = std::move(device)](const std::type_info& interface) -> std::shared_ptr<void> {
        if (interface == typeid(hex::Backend)) return make_hex_backend(device);
        return nullptr;
    };
}

}  // namespace retick
