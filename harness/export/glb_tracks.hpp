#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "harness/export/glb_file.hpp"
#include "harness/export/surface.hpp"

namespace retick {

/// Where a node is in one frame, as glTF has it.
struct NodePose {
    /// The node's axes go to these, which have length 1 and are at right angles. All is in glTF's frame.
    static NodePose of_axes(surface::Point origin, surface::Point x, surface::Point y, surface::Point z);

    /// In metres.
    surface::Point translation;
    /// x, y, z and w.
    std::array<float, 4> rotation{0, 0, 0, 1};
    float scale = 1;

    friend bool operator==(const NodePose&, const NodePose&) = default;
};

/// The poses of one node, by frame. It is hidden in a frame that has none, and in those beyond the end.
using Track = std::vector<std::optional<NodePose>>;

/// The nodes of a file's scene, and the one animation of those that move, come or go.
class GlbNodes {
public:
    /// The time of each frame is in seconds. The file outlives this.
    GlbNodes(GlbFile& file, std::vector<float> times) : file_(&file), times_(std::move(times)) {}

    /// Adds a node with its first pose. A hidden one has a scale of 0, as glTF has no other way to hide it.
    void add(Json node, Track track);
    /// Writes the animation, if there is any, and returns the nodes.
    std::vector<std::int64_t> finish() &&;

private:
    void animate(const char* property, std::span<const float> values, int width, const char* interpolation);

    GlbFile* file_;
    std::vector<float> times_;
    std::optional<std::int64_t> times_accessor_;
    std::vector<std::int64_t> nodes_;
    std::vector<Json> samplers_;
    std::vector<Json> channels_;
};

}  // namespace retick
