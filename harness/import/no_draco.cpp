// Stands in for draco.cpp in a build with RETICK_DRACO off.

#include "harness/import/draco.hpp"

namespace retick::mesh {

std::optional<DracoMesh> decode_draco(std::span<const std::byte> /*bytes*/, const Context& /*context*/) {
    return std::nullopt;
}

}  // namespace retick::mesh
