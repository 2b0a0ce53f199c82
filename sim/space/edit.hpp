#pragma once

#include <cstdint>
#include <vector>

#include "sim/space/ramp.hpp"

namespace retick::terrain {

/// What a voxel holds.
struct Voxel {
    /// See Materials.
    MaterialId material = air;
    /// As in the field `terrain.colour`. Air never keeps one.
    std::uint32_t colour = 0;
    /// Air is always a cube.
    Ramp ramp = cube;

    friend bool operator==(const Voxel&, const Voxel&) = default;
};

/// A box of equal voxels. One voxel is `{{at, at}, voxel}`.
struct Patch {
    /// In voxels.
    Box box;
    /// What each of them holds.
    Voxel voxel;

    friend bool operator==(const Patch&, const Patch&) = default;
};

/// Why terrain changes. Terrain only passes it on, so that a listener can pick the edits that concern it and tell its
/// own from those of others. Listeners may store the numbers, so they are permanent.
enum class Cause : std::uint8_t {
    /// A command, such as `dig`.
    tool = 0,
    undo = 1,
    /// What is left of a voxel keeps its shape.
    burn = 2,
    /// Voxels that lost their support leave the terrain.
    collapse = 3,
    /// Something that moved comes to rest as terrain.
    settle = 4,
    growth = 5,
    /// A blow or a blast.
    impact = 6,
};

/// The number that the system `undo` gave to a use of a tool. They count from 1, and are never reused.
using StrokeId = std::uint32_t;

/// Send this to change terrain. It is applied as soon as the sender's command or step ends, and terrain books the
/// voxels that it gains or loses: a system that carries them on books its own side.
struct Edit {
    /// It is passed on in Edited.
    Cause cause = Cause::tool;
    /// Later patches cover earlier ones. What lies outside the world is left out.
    std::vector<Patch> patches;
    /// The stroke that this follows from, such as that by which settling debris fell, so that undo takes it back too.
    StrokeId stroke = 0;
};

/// Terrain sends this after each command or Edit that changed a voxel, and makes it only if a system listens. Edits
/// that were already waiting are applied before it arrives. All of it follows from the values before and after, so
/// it may be stored in a field.
struct Edited {
    /// As in the Edit. It is `tool` for a command.
    Cause cause = Cause::tool;
    /// The smallest box around the voxels that changed.
    Box bounds;
    /// Exactly the voxels that changed, as they were before, and each once. An Edit of them undoes this one.
    std::vector<Patch> replaced;
    /// As in the Edit. It is 0 for a command, which begins a stroke.
    StrokeId stroke = 0;
};

}  // namespace retick::terrain
