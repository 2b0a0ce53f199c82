#include <algorithm>
#include <array>
#include <utility>

#include "harness/viewer/controls.hpp"

namespace retick::viewer {
namespace {

/// A stick at rest is rarely at its very middle.
constexpr double dead_zone = 0.25;
constexpr double turn_radians_per_s = 2.5;
constexpr double stick_pixels_per_s = 500;
/// A trigger is pulled beyond the one and let go below the other, so that it cannot flutter.
constexpr double trigger_down = 0.55;
constexpr double trigger_up = 0.45;

/// The keys that buttons stand for, whatever the perspective.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> keys_of_buttons{{{"x", "Z"},
                                                                                        {"y", "Tab"},
                                                                                        {"start", "Pause"},
                                                                                        {"back", "F8"},
                                                                                        {"dpup", "]"},
                                                                                        {"dpdown", "["},
                                                                                        {"dpleft", "F5"},
                                                                                        {"dpright", "H"}}};

/// It grows from nothing at the edge of the dead zone.
Pixel beyond_dead_zone(Pixel stick) {
    const double tilt = std::min(stick.length(), 1.0);
    return tilt <= dead_zone ? Pixel{} : stick * ((tilt - dead_zone) / (1 - dead_zone) / stick.length());
}

}  // namespace

void Controls::pad_button(std::string_view name, bool is_down) {
    // A controller cannot type, so any of its buttons ends a note.
    if (is_down && viewer_.note() != nullptr) return viewer_.end_note();
    if (name == "a") pad_.rises = is_down;
    if (name == "b") pad_.dives = is_down;
    steer_player();
    if (!is_down) return;
    if (name == "a" && viewer_.is_player()) viewer_.avatar.jump();
    if (name == "leftshoulder" || name == "rightshoulder") viewer_.choose_next(name == "leftshoulder" ? -1 : 1);
    for (const auto& [button, stands_for] : keys_of_buttons) {
        if (button == name) act_on(stands_for, false);
    }
    if (name == "back") viewer_.end_note();
}

void Controls::pad_axis(std::string_view name, double share) {
    if (name == "leftx") pad_.left.x = share;
    if (name == "lefty") pad_.left.y = share;
    if (name == "rightx") pad_.right.x = share;
    if (name == "righty") pad_.right.y = share;
    steer_player();
    const bool uses = name == "righttrigger";
    if ((!uses && name != "lefttrigger") || viewer_.note() != nullptr) return;
    bool& is_pulled = uses ? pad_.uses : pad_.deletes;
    if (is_pulled ? share >= trigger_up : share <= trigger_down) return;
    is_pulled = !is_pulled;
    const Pixel middle = viewer_.camera().picture_size() * 0.5;
    if (uses && is_pulled) viewer_.press(middle);
    if (uses && !is_pulled) viewer_.release();
    if (!uses && is_pulled) viewer_.use_secondary_tool(middle);
}

void Controls::pad_lost() {
    if (std::exchange(pad_, {}).uses) viewer_.cancel();
    steer_player();
}

void Controls::steer_player() {
    const auto along = [&](std::string_view plus, std::string_view minus) {
        return (keys_down_.contains(plus) ? 1 : 0) - (keys_down_.contains(minus) ? 1 : 0);
    };
    const Pixel stick = beyond_dead_zone(pad_.left);
    const int rise = along("Space", "Left Shift") + (pad_.rises ? 1 : 0) - (pad_.dives ? 1 : 0);
    viewer_.avatar.steering = {{along("D", "A") + stick.x, along("W", "S") - stick.y}, std::clamp(rise, -1, 1)};
}

void Controls::turn_by_sticks(double elapsed_s) {
    const Pixel left = beyond_dead_zone(pad_.left);
    Pixel right = beyond_dead_zone(pad_.right);
    if (viewer_.is_player()) {
        const auto held = [&](std::string_view name) { return keys_down_.contains(name) ? 0.6 : 0.0; };
        right = right + Pixel{held("Right") + held("E") - held("Left") - held("Q"), held("Down") - held("Up")};
        return viewer_.avatar.turn(right * (turn_radians_per_s * elapsed_s));
    }
    if (left == Pixel{} && right == Pixel{}) return;
    viewer_.steer().pan(left * (-stick_pixels_per_s * elapsed_s));
    viewer_.steer().orbit(right * (stick_pixels_per_s * elapsed_s));
    viewer_.point_at(viewer_.camera().picture_size() * 0.5);
}

}  // namespace retick::viewer
