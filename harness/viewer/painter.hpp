#pragma once

#include <future>
#include <optional>

#include "harness/viewer/resolution.hpp"
#include "harness/viewer/viewer.hpp"
#include "render/renderer.hpp"

namespace retick::viewer {

/// Renders the viewer's pictures on a thread of its own, so that the window answers while a slow device works.
class Painter {
public:
    Painter(Renderer& renderer, Resolution resolution) : renderer_(renderer), resolution_(resolution) {}

    /// While it is, the viewer must not be updated.
    bool is_busy() const { return job_.valid(); }
    /// Begins the next picture, unless the last one would do. `density` is the screen's pixels to one of the window's.
    void begin(const Viewer& viewer, double density);
    /// The picture, if it is done within that time. Throws what the renderer threw.
    std::optional<ShownPicture> take(double wait_s);

    /// 0 while nothing moves.
    double frames_per_second() const { return frame_s_ > 0 ? 1 / frame_s_ : 0; }
    /// Of the window's width and height, in the last picture.
    double share() const { return share_; }

private:
    /// What a picture shows.
    struct Subject {
        std::uint64_t state = 0;
        std::int64_t tick = 0;
        Value pose;
        Pixel size;
        render::Style style{};
        std::string view;

        friend bool operator==(const Subject&, const Subject&) = default;
    };
    struct Result {
        Image image;
        double share = 0;
        double seconds = 0;
    };

    void count_frame(bool has_changed);

    Renderer& renderer_;
    Resolution resolution_;
    Subject subject_;
    double share_ = 0;
    Stopwatch since_change_;
    double frame_s_ = 0;
    /// Of the picture that is being rendered.
    std::shared_ptr<const Picker> things_;
    std::future<Result> job_;
};

}  // namespace retick::viewer
