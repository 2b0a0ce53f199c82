#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "harness/export/glb_meshes.hpp"
#include "harness/export/glb_tracks.hpp"
#include "render/camera.hpp"

namespace retick {

/// Gathers the scenes of one tick or of several, and writes them as one glTF scene. docs/exports.md says what it holds.
class GlbExport {
public:
    GlbExport() = default;
    GlbExport(const GlbExport&) = delete;
    GlbExport& operator=(const GlbExport&) = delete;

    /// Adds the next frame: the scene of a view, and cameras by name.
    void add(const View& view, const render::Scene& scene, const std::map<std::string, Camera>& cameras);
    /// After at least one frame. Throws InputError and EnvironmentError.
    void write(const Path& path) &&;

private:
    /// Some faces that stay where they are, and the frames that show them.
    struct Part {
        surface::Surface surface;
        std::vector<bool> is_shown;
    };
    /// The things that look alike.
    struct Look {
        std::int64_t mesh = 0;
        /// By the number of a thing, and of the part of it.
        std::map<std::pair<std::size_t, int>, Track> tracks;
    };
    /// A surface's digest, and the pivot and tint.
    using LookKey = std::tuple<std::uint64_t, std::array<std::int32_t, 6>>;

    surface::Point place_of(Vec3 voxels) const;
    NodePose pose_looking(Vec3 from, Vec3 towards) const;
    void add_part(const std::string& name, surface::Surface faces);
    void add_things(const render::Scene& scene);
    void add_lights(const render::Scene& scene);
    void write_parts(GlbNodes& nodes);

    GlbFile file_;
    std::optional<GlbMeshes> meshes_;
    float voxel_metres_ = 0;
    std::vector<std::int64_t> ticks_;
    /// By name and digest.
    std::map<std::pair<std::string, std::uint64_t>, Part> parts_;
    std::map<LookKey, Look> looks_;
    /// From 1, by the id of their instances.
    std::map<std::uint64_t, std::size_t> thing_numbers_;
    /// Each with its node.
    std::map<std::string, std::pair<Json, Track>> cameras_;
    /// Of the first frame, as is the sky.
    std::vector<std::pair<Json, NodePose>> lights_;
    Json sky_;
};

}  // namespace retick
