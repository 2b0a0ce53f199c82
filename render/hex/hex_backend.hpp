#pragma once

#include <memory>
#include <string_view>

#include "sim/systems/hex/backend.hpp"

namespace retick {

/// The hex system's passes as Vulkan compute. Throws EnvironmentError when there is no such device.
std::shared_ptr<hex::Backend> make_hex_backend(std::string_view device);

}  // namespace retick
