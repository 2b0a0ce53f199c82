#pragma once

#include <optional>
#include <string>

#include "harness/viewer/orbit_camera.hpp"
#include "harness/viewer/picking.hpp"
#include "harness/viewer/tools.hpp"

namespace retick::viewer {

struct ToolSettings {
    /// Commands that are given `$side` must take this much.
    static constexpr int size_max = 15;

    std::string material;
    /// In voxels.
    int size = 5;
    /// From 0 to 1.
    float force_slider = 0.5F;
};

/// What a tool is aimed with.
struct Aim {
    const World& world;
    const Picker& picker;
    const OrbitCamera& camera;
    const ToolSettings& settings;

    /// Nothing where the tool would have nothing to work on.
    std::optional<Hit> hit_at(const Tool& tool, Pixel pixel) const;
    /// The voxels that a tool would work on. They may reach beyond the world.
    Box reach_of(const Tool& tool, const Hit& hit) const;
};

struct Arrow {
    Pixel from;
    Pixel to;
    /// In the tool's unit.
    double force = 0;
};

/// Turns one use of a tool, from press to release, into commands. Each call gives a command or `none`.
class Hand {
public:
    /// A drag of this length gives the force that the slider shows.
    static constexpr double full_drag_pixels = 160;

    Value press(const Tool& tool, const Aim& aim, Pixel pixel);
    Value move(const Aim& aim, Pixel pixel);
    Value release(const Aim& aim);
    /// Ends the use without its effect, but lets go of what is carried.
    Value cancel(const Aim& aim);

    /// While a force is being dragged out, or an occupant carried.
    std::optional<Arrow> arrow(const ToolSettings& settings) const;

private:
    Pixel drag() const;
    Value command_at(const Value& command, const Aim& aim, const std::optional<Hit>& hit) const;
    Value carry(const Value& command, const Aim& aim) const;
    Int3 target(const Aim& aim) const;

    std::optional<Tool> tool_;
    std::optional<Hit> first_hit_;
    /// Where it was pressed; for a brush, where it last acted.
    Pixel from_;
    Pixel to_;
};

}  // namespace retick::viewer
