#include "harness/viewer/controls.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace retick::viewer {
namespace {

/// A press that strays no further is a click or a tap.
constexpr double slop_pixels = 6;
constexpr double zoom_per_notch = 1.15;
constexpr double look_radians_per_pixel = 0.003;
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

void toggle_sound(Viewer& viewer) {
    viewer.hearing.is_muted = !viewer.hearing.is_muted;
    viewer.tell(viewer.hearing.is_muted ? "Sound off" : "Sound on");
}

/// A player holds these down.
constexpr std::array<std::string_view, 12> steering_keys{"W",     "A",          "S",    "D",     "Q",  "E",
                                                         "Space", "Left Shift", "Left", "Right", "Up", "Down"};
/// These lie next to them, and would end the game or the view by a slip of the finger.
constexpr std::array<std::string_view, 3> keys_beside_steering{"R", "F", "V"};

constexpr std::array bindings{
    KeyBinding{"Space", [](Viewer& viewer) { viewer.toggle_pause(); }},
    KeyBinding{"R", [](Viewer& viewer) { viewer.reset(); }},
    KeyBinding{"V", [](Viewer& viewer) { viewer.review(); }},
    KeyBinding{"T", [](Viewer& viewer) { viewer.take_over(); }},
    KeyBinding{"N", [](Viewer& viewer) { viewer.begin_note(); }},
    KeyBinding{"Pause", [](Viewer& viewer) { viewer.toggle_pause(); }},
    KeyBinding{"Tab", [](Viewer& viewer) { viewer.next_perspective(); }},
    KeyBinding{"F5", [](Viewer& viewer) { viewer.save(); }},
    KeyBinding{"F6", toggle_sound},
    KeyBinding{"F8", [](Viewer& viewer) { viewer.report_bug(); }},
    KeyBinding{"F9", [](Viewer& viewer) { viewer.load(); }},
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
    if (held_ || viewer_.note() != nullptr) return;
    // The click that takes hold of the mouse again does no more.
    if (std::exchange(is_mouse_free_, false) && viewer_.is_player()) return;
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
    if (viewer_.is_player()) return;
    has_dragged_ = has_dragged_ || (pixel - pressed_at_).length() > slop_pixels;
    if (held_ == Button::middle) viewer_.steer().pan(step);
    if (held_ == Button::right && has_dragged_) viewer_.steer().orbit(step);
    viewer_.point_at((held_ ? held_ == Button::left : is_free) ? std::optional(pixel) : std::nullopt);
}

void Controls::look(Pixel step) {
    viewer_.avatar.turn(step * look_radians_per_pixel);
}

void Controls::wheel(double notches) {
    if (notches == 0) return;
    if (viewer_.is_player()) return viewer_.choose_next(notches > 0 ? -1 : 1);
    viewer_.steer().zoom(std::pow(zoom_per_notch, notches));
}

bool Controls::has_key(std::string_view name) {
    return std::ranges::count(bindings, name, &KeyBinding::key) > 0;
}

void Controls::key(std::string_view name, bool is_repeat, Modifier modifier) {
    if (!is_repeat) is_opening_note_ = false;
    if (viewer_.note() != nullptr) return edit_note(name);
    if (modifier != Modifier::none) {
        if (modifier == Modifier::control && !is_repeat && (name == "Z" || name == "S"))
            act_on(name == "S" ? "F5" : name, false);
        return;
    }
    const bool steers = std::ranges::count(steering_keys, name) > 0;
    if (steers) keys_down_.emplace(name);
    steer_player();
    if (viewer_.perspective() != Perspective::orbit) {
        if (name == "Space" && !is_repeat) viewer_.avatar.jump();
        if (name == "Escape") is_mouse_free_ = true;
        if (steers || std::ranges::count(keys_beside_steering, name) > 0) return;
    }
    if (name == "Tab") is_mouse_free_ = false;
    act_on(name, is_repeat);
    if (viewer_.note() == nullptr) return;
    is_opening_note_ = name.size() == 1;
    let_go_of_all();
}

void Controls::key_up(std::string_view name) {
    is_opening_note_ = is_opening_note_ && name.size() != 1;
    keys_down_.erase(std::string(name));
    steer_player();
}

void Controls::edit_note(std::string_view name) {
    if (name == "Return" || name == "Keypad Enter") return viewer_.end_note();
    if (name == "Escape") return viewer_.discard_note();
    viewer_.note()->edit(name);
}

void Controls::text(std::string_view letters) {
    if (viewer_.note() != nullptr && !is_opening_note_) viewer_.note()->type(letters);
}

void Controls::lose_focus() {
    let_go_of_all();
    is_mouse_free_ = true;
}

void Controls::let_go_of_all() {
    viewer_.cancel();
    held_.reset();
    keys_down_.clear();
    steer_player();
}

void Controls::act_on(std::string_view name, bool is_repeat) {
    const auto binding = std::ranges::find(bindings, name, &KeyBinding::key);
    if (binding != bindings.end() && (binding->repeats || !is_repeat)) binding->act(viewer_);
    const auto tool = std::ranges::find(viewer_.tools(), name, &Tool::key);
    if (tool != viewer_.tools().end() && !is_repeat) viewer_.choose(*tool);
    if (tool == viewer_.tools().end() && name == "Z" && viewer_.timeline() == nullptr)
        viewer_.tell("Nothing can be undone here; add \"undo\" to the scenario's systems");
}

void Controls::finger_down(std::int64_t finger, Pixel pixel) {
    if (viewer_.note() != nullptr) return;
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
    // A stall must not spin the player round.
    constexpr double step_max_s = 0.25;
    turn_by_sticks(std::min(elapsed_s, step_max_s));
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
