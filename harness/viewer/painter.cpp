#include "harness/viewer/painter.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace retick::viewer {
namespace {

/// A shorter pause is only the gap between two ticks or two moves of the mouse.
constexpr double still_after_s = 0.25;
constexpr double weight_of_last_frame = 0.2;

}  // namespace

void Painter::begin(const Viewer& viewer, double density) {
    if (viewer.simulation() == nullptr) return;
    const Subject subject{viewer.simulation()->state().identity(),  viewer.status().tick, viewer.camera().pose(),
                          viewer.camera().picture_size() * density, viewer.look.style,    viewer.look.view};
    const bool has_changed = std::exchange(subject_, subject) != subject;
    if (!has_changed && since_change_.seconds() < still_after_s) return;
    count_frame(has_changed);
    const std::optional<double> share = has_changed ? resolution_.for_change() : resolution_.for_sharpening();
    if (!share) return;

    Camera camera = camera_at(subject.pose);
    camera.width = std::max(1, static_cast<int>(std::lround(subject.size.x * *share)));
    camera.height = std::max(1, static_cast<int>(std::lround(subject.size.y * *share)));
    const RenderSettings settings{.quality = *share == 1 ? Quality::golden : Quality::draft, .look = viewer.look};
    things_ = viewer.things();
    job_ = std::async(std::launch::async, [this, view = viewer.simulation()->view(), camera, settings, share] {
        const Stopwatch stopwatch;
        Image image = renderer_.render(view, camera, settings);
        return Result{std::move(image), *share, stopwatch.seconds()};
    });
}

void Painter::count_frame(bool has_changed) {
    if (!has_changed) {
        frame_s_ = 0;
        return;
    }
    const double last_s = std::exchange(since_change_, {}).seconds();
    frame_s_ =
        frame_s_ > 0 ? std::lerp(frame_s_, last_s, weight_of_last_frame) : std::min(last_s, Resolution::frame_budget_s);
}

std::optional<ShownPicture> Painter::take(double wait_s) {
    if (!is_busy() || job_.wait_for(std::chrono::duration<double>(wait_s)) != std::future_status::ready) return {};
    Result result = job_.get();
    resolution_.took(result.share, result.seconds);
    share_ = result.share;
    // After a rest, only the rendering tells how long the first frame took.
    if (frame_s_ > 0) frame_s_ = std::max(frame_s_, result.seconds);
    return ShownPicture{std::move(result.image), std::exchange(things_, nullptr)};
}

}  // namespace retick::viewer
