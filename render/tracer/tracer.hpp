#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "render/camera.hpp"
#include "render/frame_stats.hpp"
#include "render/gpu/gpu.hpp"
#include "render/image.hpp"
#include "render/layers.hpp"
#include "render/linear_image.hpp"
#include "render/quality.hpp"
#include "render/scene/scene.hpp"
#include "render/tracer/passes.hpp"
#include "render/tracer/world_buffer.hpp"

namespace retick::render {

enum class Traversal : std::uint8_t {
    accelerated,
    plain,  ///< Voxel by voxel, and past every instance: the oracle of the other.
};

struct TraceOptions {
    Quality quality = Quality::golden;
    Traversal traversal = Traversal::accelerated;
    int band_pixels = 120'000;  ///< A frame is drawn in bands of at most this many. It changes no pixel.
    bool layers = false;
    std::optional<Camera> camera_before;
    bool may_use_texels = true;  ///< Otherwise it reads storage, as it does on a GPU. It changes no pixel.
    FilmOptions film;
};

/// Draws scenes on a Vulkan device. It keeps a copy of the last scene's bricks there, and sends only what changed.
class Tracer {
public:
    /// It uses no more of the device than `limits` allow, which lets a test stand in for a lesser one.
    explicit Tracer(std::string_view device = {}, const GpuLimits& limits = {});

    const DeviceInfo& device() const { return gpu_->info(); }
    /// The largest limit that a Scene for this tracer may have.
    std::size_t most_scene_words() const;
    const FrameStats& stats() const { return stats_; }
    /// Of the last `draw`, if it asked for layers.
    const std::vector<Layer>& layers() const { return layers_; }
    /// Of the last `draw` or `expose`, if it asked for layers.
    const std::vector<SurfacePoint>& surfaces() const { return surfaces_; }

    Image draw(Scene& scene, const Camera& camera, const TraceOptions& options = {});
    /// The same frame before the tone curve.
    LinearImage expose(Scene& scene, const Camera& camera, const TraceOptions& options = {});

    /// What each ray meets first.
    std::vector<shader::CastHit> cast(Scene& scene, std::span<const shader::CastRay> rays,
                                      Traversal traversal = Traversal::accelerated);

private:
    /// The words of each pixel's colour.
    std::vector<std::uint32_t> trace(Scene& scene, const Camera& camera, const TraceOptions& options, int features);
    /// Brings the device up to date with the scene.
    FramePlan upload(Scene& scene, const Camera& camera, const TraceOptions& options, int band_pixels);
    /// Software drivers do; GPUs are quicker with storage.
    bool prefers_texels() const { return device().kind == "cpu"; }

    std::unique_ptr<Gpu> gpu_;
    WorldBuffer world_;
    FrameStats stats_;
    std::vector<SurfacePoint> surfaces_;
    std::vector<Layer> layers_;
};

}  // namespace retick::render
