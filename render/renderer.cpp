#include "render/renderer.hpp"

#include <utility>

#include "render/live_scene.hpp"
#include "render/marks.hpp"
#include "render/tracer/tracer.hpp"

namespace retick {

struct Renderer::Parts {
    explicit Parts(std::string_view device) : tracer(device) {}

    render::Tracer tracer;
    std::unique_ptr<render::LiveScene> live;
};

Renderer::Renderer(std::string_view device) : parts_(std::make_unique<Parts>(device)) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

const DeviceInfo& Renderer::device() const {
    return parts_->tracer.device();
}

Image Renderer::render(const View& view, const Camera& camera, const RenderSettings& settings) {
    validate(camera);
    if (settings.camera_before) validate(*settings.camera_before);
    parts_->live =
        render::brought_up_to_date(std::move(parts_->live), view, settings.look, parts_->tracer.most_scene_words());
    Image image = parts_->tracer.draw(
        parts_->live->scene, camera,
        {.quality = settings.quality, .layers = settings.layers, .camera_before = settings.camera_before});
    for (const Box& mark : settings.marks) draw_mark(image, camera, mark);
    return image;
}

const std::vector<Layer>& Renderer::layers() const {
    return parts_->tracer.layers();
}

render::Tracer& Renderer::tracer() {
    return parts_->tracer;
}

const FrameStats& Renderer::stats() const {
    return parts_->tracer.stats();
}

}  // namespace retick
