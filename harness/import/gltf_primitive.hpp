#pragma once

#include "harness/import/affine.hpp"
#include "harness/import/gltf_material.hpp"

namespace retick::mesh {

/// How a node shapes its mesh.
struct Pose {
    /// Of the morph targets. Those that it lacks are 0.
    std::vector<double> weights;
    /// For each joint of its skin, from the mesh to the world. Empty without a skin.
    std::vector<Affine> joints;
};

/// The triangles of one primitive, in the space of its mesh, or of the world if it is skinned.
struct PosedPrimitive {
    std::vector<Vertex> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    Surface surface;
    bool is_skinned = false;
};

/// Points and lines give no triangles. Throws InputError.
PosedPrimitive read_primitive(GltfFile& file, GltfMaterials& materials, const Property& primitive, const Pose& pose);

}  // namespace retick::mesh
