#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "harness/viewer/viewer.hpp"

namespace retick::viewer {

enum class Button : std::uint8_t { left, middle, right };

/// Turns the mouse, keys and fingers into what the viewer does. Places are in the picture.
class Controls {
public:
    static constexpr double long_press_s = 0.6;

    explicit Controls(Viewer& viewer) : viewer_(viewer) {}

    void button_down(Button button, Pixel pixel);
    void button_up(Button button);
    /// `is_free` is whether the mouse is over the picture and no panel.
    void mouse_moved(Pixel pixel, bool is_free);
    void wheel(double notches);
    void key(std::string_view name, bool is_repeat = false);
    /// Whether the viewer itself uses a key.
    static bool has_key(std::string_view name);

    void finger_down(std::int64_t finger, Pixel pixel);
    void finger_moved(std::int64_t finger, Pixel pixel);
    void finger_up(std::int64_t finger);
    /// Lets a finger that rests become a long press.
    void wait(double elapsed_s);

private:
    /// A first finger does nothing until it moves, lifts or rests, as a second may follow it.
    enum class Touch : std::uint8_t { undecided, tool, spent };

    Pixel middle_of_fingers() const;
    double spread_of_fingers() const;

    Viewer& viewer_;
    std::optional<Button> held_;
    Pixel mouse_;
    Pixel pressed_at_;
    bool has_dragged_ = false;
    std::map<std::int64_t, Pixel> fingers_;
    Touch touch_ = Touch::spent;
    double rested_s_ = 0;
};

}  // namespace retick::viewer
