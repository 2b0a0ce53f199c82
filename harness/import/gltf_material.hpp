#pragma once

#include <map>

#include "harness/import/gltf_file.hpp"

namespace retick::mesh {

/// A material's base colour.
struct GltfMaterial {
    Surface surface;
    /// The n of the TEXCOORD_n that the texture is read by.
    std::size_t uv_set = 0;
    /// KHR_texture_transform, as two rows that multiply (u, v, 1).
    std::array<std::array<double, 3>, 2> uv_transform{{{1, 0, 0}, {0, 1, 0}}};
};

/// Decodes each image once. One that is missing or broken is named in a warning, and left out.
class GltfMaterials {
public:
    explicit GltfMaterials(GltfFile& file) : file_(&file) {}

    /// The material with this index, which may be absent. Throws InputError.
    GltfMaterial read(const Property& index);

private:
    std::shared_ptr<const Texture> image_of(const Property& texture);

    GltfFile* file_;
    /// By their paths in the JSON.
    std::map<std::string, std::shared_ptr<const Texture>> images_;
};

}  // namespace retick::mesh
