#include "render/accelerators.hpp"

#include <utility>
#include <vector>

namespace retick {

AcceleratorFactory vulkan_accelerators(const SystemList& systems, std::string device) {
    std::vector<SystemType::Accelerator> offers;
    for (const SystemType& type : systems)
        offers.insert(offers.end(), type.accelerators.begin(), type.accelerators.end());
    return [offers, device = std::move(device)](const std::type_info& interface) -> std::shared_ptr<void> {
        for (const SystemType::Accelerator& offer : offers) {
            if (*offer.interface == interface) return offer.make(device);
        }
        return nullptr;
    };
}

}  // namespace retick
