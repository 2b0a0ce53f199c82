#include "harness/viewer/controls.hpp"

#include <algorithm>
#include <array>

namespace retick::viewer {
namespace {

/// A press that strays no further is a click or a tap.
constexpr double slop_pixels = 6;
constexpr double zoom_per_notch = 1.15;
constexpr double key_drag_pixels = 32;

struct KeyBinding {
    /// As SDL names it.
    std::string_view key;
    void (*act)(Viewer&);
    /// Whether holding the key repeats it.
    bool repeats = false;
};

void change_size(Viewer& viewer, int by) {
    viewer.settings.size = std::clamp(viewer.settings.size + by, 1, ToolSettings::size_max);
}

void change_speed(Viewer& viewer, double factor) {
    if (Pace* pace = viewer.game().pace()) pace->set_speed(pace->speed() * factor);
}

void dismiss(Viewer& viewer) {
    viewer.cancel();
    viewer.inspect(std::nullopt);
    viewer.shows_help = false;
}

constexpr std::array bindings{
    KeyBinding{"Space", [](Viewer& viewer) { viewer.toggle_pause(); }},
    KeyBinding{"R", [](Viewer& viewer) { viewer.reset(); }},
    KeyBinding{"V", [](Viewer& viewer) { viewer.review(); }},
    KeyBinding{"T", [](Viewer& viewer) { viewer.take_over(); }},
    KeyBinding{"N", [](Viewer& viewer) { viewer.asks_for_note = true; }},
    KeyBinding{"H", [](Viewer& viewer) { viewer.shows_help = !viewer.shows_help; }},
    KeyBinding{"F", [](Viewer& viewer) { viewer.reset_camera(); }},
    KeyBinding{"Escape", dismiss},
    KeyBinding{"Left", [](Viewer& viewer) { viewer.game().step(-1); }, true},
    KeyBinding{"Right", [](Viewer& viewer) { viewer.game().step(1); }, true},
    KeyBinding{"Up", [](Viewer& viewer) { change_speed(viewer, 2); }},
    KeyBinding{"Down", [](Viewer& viewer) { change_speed(viewer, 0.5); }},
    KeyBinding{"[", [](Viewer& viewer) { change_size(viewer, -1); }, true},
    KeyBinding{"]", [](Viewer& viewer) { change_size(viewer, 1); }, true},
    KeyBinding{"W",
               [](Viewer& viewer) {
                   viewer.steer().pan({0, key_drag_pixels});
               },
               true},
    KeyBinding{"A",
               [](Viewer& viewer) {
                   viewer.steer().pan({key_drag_pixels, 0});
               },
               true},
    KeyBinding{"S",
               [](Viewer& viewer) {
                   viewer.steer().pan({0, -key_drag_pixels});
               },
               true},
    KeyBinding{"D",
               [](Viewer& viewer) {
                   viewer.steer().pan({-key_drag_pixels, 0});
               },
               true},
    KeyBinding{"Q",
               [](Viewer& viewer) {
                   viewer.steer().orbit({key_drag_pixels, 0});
               },
               true},
    KeyBinding{"E",
               [](Viewer& viewer) {
                   viewer.steer().orbit({-key_drag_pixels, 0});
               },
               true},
};

}  // namespace

void Controls::button_down(Button button, Pixel pixel) {
    if (held_) return;
    held_ = button;
    mouse_ = pressed_at_ = pixel;
    has_dragged_ = false;
    if (button == Button::left) viewer_.press(pixel);
}

void Controls::button_up(Button button) {
    if (held_ != button) return;
    held_.reset();
    if (button == Button::left) viewer_.release();
    if (button == Button::right && !has_dragged_) viewer_.use_secondary_tool(pressed_at_);
}

void Controls::mouse_moved(Pixel pixel, bool is_free) {
    const Pixel step = pixel - mouse_;
    mouse_ = pixel;
    has_dragged_ = has_dragged_ || (pixel - pressed_at_).length() > slop_pixels;
    if (held_ == Button::middle) viewer_.steer().pan(step);
    if (held_ == Button::right && has_dragged_) viewer_.steer().orbit(step);
    viewer_.point_at((held_ ? held_ == Button::left : is_free) ? std::optional(pixel) : std::nullopt);
}

void Controls::wheel(double notches) {
    viewer_.steer().zoom(std::pow(zoom_per_notch, notches));
}

bool Controls::has_key(std::string_view name) {
    return std::ranges::count(bindings, name, &KeyBinding::key) > 0;
}

void Controls::key(std::string_view name, bool is_repeat) {
    const auto binding = std::ranges::find(bindings, name, &KeyBinding::key);
    if (binding != bindings.end() && (binding->repeats || !is_repeat)) binding->act(viewer_);
    const auto tool = std::ranges::find(viewer_.tools(), name, &Tool::key);
    if (tool != viewer_.tools().end() && !is_repeat) viewer_.choose(*tool);
}

void Controls::finger_down(std::int64_t finger, Pixel pixel) {
    fingers_[finger] = pixel;
    const bool is_first = fingers_.size() == 1;
    if (!is_first) viewer_.cancel();
    touch_ = is_first ? Touch::undecided : Touch::spent;
    pressed_at_ = pixel;
    rested_s_ = 0;
    viewer_.point_at(is_first ? std::optional(pixel) : std::nullopt);
}

void Controls::finger_moved(std::int64_t finger, Pixel pixel) {
    if (!fingers_.contains(finger)) return;
    const Pixel middle_before = middle_of_fingers();
    const double spread_before = spread_of_fingers();
    fingers_[finger] = pixel;
    if (fingers_.size() == 2) {
        viewer_.steer().pan(middle_of_fingers() - middle_before);
        viewer_.steer().zoom(spread_of_fingers() / spread_before);
    } else if (fingers_.size() > 2) {
        viewer_.steer().orbit(middle_of_fingers() - middle_before);
    } else if (touch_ == Touch::undecided && (pixel - pressed_at_).length() > slop_pixels) {
        touch_ = Touch::tool;
        viewer_.press(pressed_at_);
    }
    if (touch_ == Touch::tool) viewer_.point_at(pixel);
}

void Controls::finger_up(std::int64_t finger) {
    if (fingers_.erase(finger) == 0) return;
    if (touch_ == Touch::undecided) viewer_.press(pressed_at_);
    if (touch_ != Touch::spent) viewer_.release();
    touch_ = Touch::spent;
    viewer_.point_at(std::nullopt);
}

void Controls::wait(double elapsed_s) {
    rested_s_ += elapsed_s;
    if (touch_ != Touch::undecided || rested_s_ < long_press_s) return;
    touch_ = Touch::spent;
    viewer_.use_secondary_tool(pressed_at_);
}

Pixel Controls::middle_of_fingers() const {
    Pixel sum;
    for (const auto& [finger, pixel] : fingers_) sum = sum + pixel;
    return sum * (1 / static_cast<double>(fingers_.size()));
}

double Controls::spread_of_fingers() const {
    return std::max(1.0, (fingers_.begin()->second - fingers_.rbegin()->second).length());
}

}  // namespace retick::viewer
