#pragma once

#include <optional>
#include <vector>

#include "harness/viewer/stroke.hpp"

namespace retick::viewer {

struct Arrow {
    Pixel from;
    Pixel to;
    /// In the tool's unit.
    double force = 0;
};

/// Turns one use of a tool, from press to release, into commands. A player's pointer stays in the middle of the
/// picture, so they push along their sight with the slider's force, and carry a thing at the distance at which they
/// took it.
class Hand {
public:
    /// A drag of this length gives the force that the slider shows.
    static constexpr double full_drag_pixels = 160;

    using Commands = std::vector<Value>;

    Commands press(const Tool& tool, const Aim& aim, Pixel pixel);
    Commands move(const Aim& aim, Pixel pixel);
    /// Throws InputError when there is no room for what a click would place.
    Commands release(const Aim& aim);
    /// Ends the use without its effect, but lets go of what is carried.
    Commands cancel(const Aim& aim);
    /// What `cancel` would give.
    Commands letting_go(const Aim& aim) const;

    /// Whether the last use was of a brush, whose commands are one thing done.
    bool is_brushing() const { return stroke_.has_value(); }
    /// While a force is being dragged out, or an occupant carried.
    std::optional<Arrow> arrow(const ToolSettings& settings) const;

private:
    Pixel drag() const;
    Commands commands_at(const Value& command, const Aim& aim, std::span<const Hit> hits) const;
    Value command_at(const Value& command, const Aim& aim, const Hit& hit) const;
    /// The first hit, moved along with its occupant.
    std::optional<Hit> held_hit(const Aim& aim) const;
    Int3 target(const Aim& aim) const;

    std::optional<Tool> tool_;
    bool is_pressed_ = false;
    std::optional<Hit> first_hit_;
    /// The one that was hit, as it was then.
    space::Occupant first_thing_;
    /// From the start of the line of sight to the first hit, in voxels.
    double distance_ = 0;
    Int3 last_target_;
    std::optional<Stroke> stroke_;
    Pixel from_;
    Pixel to_;
};

}  // namespace retick::viewer
