#include "render/renderer.hpp"

#include <utility>

#include "render/marks.hpp"
#include "render/presenters/presenter.hpp"
#include "render/tracer/tracer.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {
namespace {

/// The scene of one state, and the presenters that keep it up to date.
struct Stage {
    Stage(const View& view, std::size_t most_words)
        : state(view.state().identity()), scene(view.world().size, most_words) {}

    void follow(const View& view, const Look& look) {
        scene.look = look;
        scene.tick = view.number();
        scene.instances.clear();
        scene.mists.clear();
        scene.lamps.clear();
        scene.sprays.clear();
        for (const auto& presenter : presenters) presenter->present(view, scene);
    }

    std::uint64_t state;
    Scene scene;
    std::vector<std::unique_ptr<Presenter>> presenters = make_presenters();
};

/// Takes the stage over, so that one which an error left half updated is never used again.
std::unique_ptr<Stage> brought_up_to_date(std::unique_ptr<Stage> stage, const View& view, const Look& look,
                                          std::size_t most_words) {
    if (stage && stage->state == view.state().identity()) {
        try {
            stage->follow(view, look);
            return stage;
        } catch (const EnvironmentError&) {
            // Gaps left by earlier frames may have filled the heaps. A fresh scene has none.
            stage.reset();
        }
    }
    stage = std::make_unique<Stage>(view, most_words);
    stage->follow(view, look);
    return stage;
}

}  // namespace

struct Renderer::Parts {
    explicit Parts(std::string_view device) : tracer(device) {}

    Tracer tracer;
    std::unique_ptr<Stage> stage;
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
    parts_->stage =
        brought_up_to_date(std::move(parts_->stage), view, settings.look, parts_->tracer.most_scene_words());
    Image image = parts_->tracer.draw(
        parts_->stage->scene, camera,
        {.quality = settings.quality, .layers = settings.layers, .camera_before = settings.camera_before});
    for (const Box& mark : settings.marks) draw_mark(image, camera, mark);
    return image;
}

const std::vector<Layer>& Renderer::layers() const {
    return parts_->tracer.layers();
}

const FrameStats& Renderer::stats() const {
    return parts_->tracer.stats();
}

}  // namespace retick
