#pragma once

#include <span>
#include <vector>

#include "render/scene/scene.hpp"
#include "render/tracer/interface.hpp"

namespace retick::render {

/// Instances as the shaders read them, under a tree of bounding boxes.
struct InstanceTree {
    /// An instance that reaches beyond the range of the tracer's numbers, 16,000 voxels, is left out.
    explicit InstanceTree(std::span<const Instance> instances);

    std::vector<shader::PlacedModel> models;  ///< In the order given.
    std::vector<shader::TreeNode> nodes;
};

}  // namespace retick::render
