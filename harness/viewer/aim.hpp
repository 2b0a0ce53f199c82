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

/// Where a player who holds the tools stands.
struct Stance {
    space::OccupantId self;
    Point eye;
    /// How far from there a tool works, in voxels.
    double reach = 0;
};

/// The voxels that a tool would work on. They may reach beyond the world.
struct Reach {
    Box box;
    /// False when the tool needs room, and there is none near by.
    bool fits = true;
};

/// What a tool is aimed with.
struct Aim {
    /// Of the present tick.
    const Picker& picker;
    /// Of the tick whose picture is on the screen, which is the one that a hand aims by.
    const Picker& shown;
    const OrbitCamera& camera;
    const ToolSettings& settings;
    /// Nothing for the camera that orbits.
    std::optional<Stance> stance;

    const World& world() const { return picker.view().world(); }
    /// The line of sight, which for a player leaves out what lies behind them.
    Ray ray_through(Pixel pixel) const;
    /// Nothing where the tool would have nothing to work on. A thing that has moved since it was shown is hit where it
    /// is now.
    std::optional<Hit> hit_at(const Tool& tool, Pixel pixel) const;
    /// The same for a ray through some world, with no regard to what has moved.
    std::optional<Hit> hit_in(const Picker& seen, const Tool& tool, const Ray& ray) const;
    /// As `hit_at`, but a thing that is too small to click is found from a few pixels away.
    std::optional<Hit> hit_near(const Tool& tool, Pixel pixel) const;
    /// Where a voxel of a thing has come to.
    Int3 carried(Int3 voxel, const space::Occupant& then, const space::Occupant& now) const;
    /// In voxels.
    int side_of(const Tool& tool) const { return tool.ghost == Tool::Ghost::voxel ? 1 : settings.size * tool.scale; }
    Reach reach_of(const Tool& tool, Hit hit) const;
};

}  // namespace retick::viewer
