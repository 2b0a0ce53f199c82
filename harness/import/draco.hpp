#pragma once

#include <map>

#include "harness/import/gltf_accessor.hpp"

namespace retick::mesh {

struct DracoMesh {
    /// Three for each triangle.
    Elements indices;
    /// By their unique ids. Integers are as they were stored, not normalised.
    std::map<std::size_t, Elements> attributes;
};

/// Decodes the data of KHR_draco_mesh_compression; nothing in a build without Draco. Throws InputError.
std::optional<DracoMesh> decode_draco(std::span<const std::byte> bytes, const Context& context);

}  // namespace retick::mesh
