#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "harness/viewer/viewer.hpp"

namespace retick::viewer {

enum class Button : std::uint8_t { left, middle, right };

/// What is held with a key. `other` is Alt or the system's own key; Shift does not count.
enum class Modifier : std::uint8_t { none, control, other };

/// Turns the mouse, keys, fingers and controllers into what the viewer does. Places are in the picture.
class Controls {
public:
    static constexpr double long_press_s = 0.6;

    explicit Controls(Viewer& viewer) : viewer_(viewer) {}

    void button_down(Button button, Pixel pixel);
    void button_up(Button button);
    /// `is_free` is whether the mouse is over the picture and no panel.
    void mouse_moved(Pixel pixel, bool is_free);
    void wheel(double notches);
    /// Whether the mouse turns the player's head, for which the window must hold it.
    bool holds_mouse() const { return viewer_.is_player() && viewer_.note() == nullptr && !is_mouse_free_; }
    /// A step of the mouse while it is held.
    void look(Pixel step);

    /// Keys are named as SDL does.
    void key(std::string_view name, bool is_repeat = false, Modifier modifier = Modifier::none);
    void key_up(std::string_view name);
    /// What the keys have typed, which only a note takes.
    void text(std::string_view letters);
    /// For when the window is no longer the one that is typed into.
    void lose_focus();
    /// Whether the viewer itself uses a key.
    static bool has_key(std::string_view name);

    void finger_down(std::int64_t finger, Pixel pixel);
    void finger_moved(std::int64_t finger, Pixel pixel);
    void finger_up(std::int64_t finger);

    // Buttons and axes are named as in SDL's mappings, such as `leftshoulder` and `leftx`.
    void pad_button(std::string_view name, bool is_down);
    /// From -1 to 1, to the right or down; a trigger from 0.
    void pad_axis(std::string_view name, double share);
    void pad_lost();

    /// Lets sticks and held keys turn the view, and a finger that rests become a long press.
    void wait(double elapsed_s);

private:
    /// A first finger does nothing until it moves, lifts or rests, as a second may follow it.
    enum class Touch : std::uint8_t { undecided, tool, spent };

    struct Pad {
        Pixel left;
        Pixel right;
        bool rises = false;
        bool dives = false;
        bool uses = false;
        bool deletes = false;
    };

    void act_on(std::string_view name, bool is_repeat);
    void edit_note(std::string_view name);
    void let_go_of_all();
    void steer_player();
    void turn_by_sticks(double elapsed_s);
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
    /// Those that steer the player.
    std::set<std::string, std::less<>> keys_down_;
    bool is_mouse_free_ = false;
    /// The key that begins a note types a letter too, which is not the note's first.
    bool is_opening_note_ = false;
    Pad pad_;
};

}  // namespace retick::viewer
