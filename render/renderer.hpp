#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "render/camera.hpp"
#include "render/device_info.hpp"
#include "render/frame_stats.hpp"
#include "render/image.hpp"
#include "render/layers.hpp"
#include "render/look.hpp"
#include "render/quality.hpp"
#include "sim/engine/math/box.hpp"
#include "sim/engine/schedule/view.hpp"

namespace retick {

namespace render {
class Tracer;
}

/// Raised whenever the same state, camera and settings give other pixels.
inline constexpr int renderer_version = 3;

struct RenderSettings {
    Quality quality = Quality::golden;
    /// Cells to outline in a loud colour, even where they are hidden.
    std::vector<Box> marks;
    render::Look look;
    /// Whether to make the images of `Renderer::layers` too.
    bool layers = false;
    /// Where the camera was a tick ago, for the motion image; by default it stands still.
    std::optional<Camera> camera_before;
};

/// Draws simulations. A frame depends only on the state, the camera and the settings: not on the device, and not on
/// what was drawn before, though a frame costs less when it follows one of the same simulation.
class Renderer {
public:
    /// `device` is an index or a part of a name; by default, the best there is. Throws EnvironmentError.
    explicit Renderer(std::string_view device = {});
    Renderer(Renderer&& other) noexcept;
    Renderer& operator=(Renderer&& other) noexcept;
    ~Renderer();

    const DeviceInfo& device() const;

    /// Throws InputError for a bad camera, and EnvironmentError when the device fails or the world does not fit in it.
    Image render(const View& view, const Camera& camera, const RenderSettings& settings = {});
    const FrameStats& stats() const;
    /// Of the last frame, if its settings asked for them.
    const std::vector<Layer>& layers() const;

private:
    friend class Footage;
    render::Tracer& tracer();

    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace retick
