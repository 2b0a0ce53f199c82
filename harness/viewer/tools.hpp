#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/viewer/geometry.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick::viewer {

/// A `[[viewer.tool]]` of some module: see docs/modules.md.
struct Tool {
    enum class Gesture : std::uint8_t {
        click,
        brush,
        pull,
        press,
        carry,
        button,
        enter,
        walk,
        jump,
        swim,
        join,
        inspect
    };
    enum class Ghost : std::uint8_t { box, ball, voxel };

    std::string name;
    std::string key;
    std::string about;
    Gesture gesture = Gesture::click;
    Ghost ghost = Ghost::box;
    /// Whether its box rests on the face that is pointed at. Otherwise it is centred on the voxel.
    bool on_top = false;
    /// Whether its box must be clear of solid terrain and things.
    bool needs_room = false;
    /// Whether a right click or a long press uses it, whichever tool is chosen.
    bool secondary = false;
    /// The nouns of the occupants that it can be aimed at; empty for all.
    std::vector<std::string> on;
    /// The material that is chosen at first, if any.
    std::string material;
    /// How many times the chosen size its box is wide.
    int scale = 1;
    /// At the two ends of the slider; 0 for a tool that has no force.
    double force_min = 0;
    double force_max = 0;
    std::string unit;
    /// Commands in which text such as "$voxel" stands for a value.
    Value command;
    Value release;
    /// It lets go of all that any hand carries.
    Value abandon;
    std::vector<std::vector<Pixel>> icon;

    /// Whether it is one of the Actions, and so not in the toolbar.
    bool is_action() const { return gesture >= Gesture::enter && gesture <= Gesture::join; }
    bool has_force() const { return force_max > 0; }
    /// The slider runs from 0 to 1, and equal steps of it multiply the force alike.
    double force_at(double slider) const {
        return has_force() ? force_min * std::pow(force_max / force_min, slider) : 0;
    }
    bool uses_material() const { return uses("$material"); }
    /// Whether its command has that placeholder.
    bool uses(std::string_view placeholder) const;
};

/// Those of the running modules whose commands exist, in the order of the toolbar, and last the viewer's own, which
/// inspects. Of two with one name, the later holds. Throws InputError for a wrong declaration.
std::vector<Tool> available_tools(const Simulation& simulation);

/// The commands that the viewer gives of its own accord, each declared as a tool with the gesture of its name. One that
/// no running module has is `none`.
struct Actions {
    Value enter;
    Value walk;
    Value jump;
    Value swim;
    /// Those between these two are one thing done.
    Value join;
    Value end_join;
};

Actions available_actions(const Simulation& simulation);

/// Throws InputError when a tool of any of these modules gives a command that none of them has, or not its keys.
void check_tool_commands(const SystemList& systems);

/// Whether it is text such as "$voxel".
bool is_placeholder(const Value& value);

/// A command with each "$name" replaced by that entry of a table.
Value filled_in(const Value& command, const Value& values);

}  // namespace retick::viewer
