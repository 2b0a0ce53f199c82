#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/engine/schedule/system.hpp"

/// What modules declare for the viewer: see docs/modules.md.
namespace retick::viewer {

/// A line of the HUD that no probe can give.
struct HudLine {
    /// The label.
    std::string name;
    /// The text beside it. It is asked for at most twice a second.
    std::function<std::string(const View&)> text;
};

/// For `SystemType::with`.
SystemType::Part hud_line(std::string name, std::function<std::string(const View&)> text);

/// What the modules that are on have declared, in the order in which their systems run. `View::find_shared` gives it.
struct Declarations {
    /// Each `[[viewer.tool]]`, as it was written.
    std::vector<Value> tools;
    /// Each `[[viewer.hud]]`, as it was written.
    std::vector<Value> hud_probes;
    /// Each `hud_line`.
    std::vector<HudLine> hud_lines;
    /// Each `[[viewer.debug_view]]`, as it was written.
    std::vector<Value> debug_views;
};

}  // namespace retick::viewer
