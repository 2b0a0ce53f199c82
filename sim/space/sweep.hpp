#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/space/ground.hpp"
#include "sim/space/occupant.hpp"

namespace retick::space {

/// How a box gets about. The defaults slide along walls and follow ramps, but climb no step.
struct SweepOptions {
    /// The occupant that the box stands for, which is then not in its own way.
    OccupantId self;
    /// The highest ledge that it steps on to while it stands on something, in voxels.
    Fixed step_height;
    /// The deepest drop that it walks down where it would otherwise hop, in voxels; by default its `step_height`.
    std::optional<Fixed> step_down;
    /// Whether it begins on its feet; by default, whether anything lies right under it.
    std::optional<bool> is_supported;
};

/// What a box met along one axis.
struct SweepContact {
    /// Whether something stopped it. A box that ends on its feet was stopped along z.
    bool is_blocked = false;
    /// What did; zeros for the terrain and the walls.
    OccupantId occupant;
};

/// Where a box got to.
struct Sweep {
    /// The box there, in voxels.
    Aabb bounds;
    /// The middle of its underside there, in voxels.
    Vec3 end;
    /// How far it went, in voxels.
    Vec3 moved;
    /// Along x, y and z.
    std::array<SweepContact, 3> contacts;
    /// Whether it ends on its feet. What it stands on is then in `contacts[2]`.
    bool is_supported = false;

    /// A velocity, in any unit, without the parts along which the box was stopped.
    Vec3 slide(Vec3 velocity) const;
};

/// A box, other than terrain, that a swept one cannot enter. One that it is deep inside already lets it go.
struct Obstacle {
    /// How the swept box treats it.
    enum class Role : std::uint8_t {
        /// Like terrain: it is stepped on to, and lifts the box if it has risen a little way into it.
        footing,
        /// It can be landed on, but is never stepped on to.
        peer,
        /// A peer that the box stands on, and that lifts it however far it has risen.
        bearer,
        /// A peer that stands on the box, and makes way for it.
        rider,
    };

    /// In voxels.
    Aabb box;
    /// What it is, or is a part of.
    OccupantId occupant;
    /// How far it rose in the last tick, in voxels.
    Fixed rise;
    /// See Role.
    Role role = Role::footing;
};

/// All the space that a sweep may ask about, in voxels.
Aabb sweep_reach(const Aabb& box, Vec3 travel, const SweepOptions& options);

/// Adds the part of a solid occupant that lies in a region: its bounds, or the box around each solid cell of its shape.
void add_obstacles(const Materials& materials, const Occupant& occupant, const Aabb& region,
                   std::vector<Obstacle>& obstacles);

/// Moves a box by as much of `travel`, in voxels, as the terrain and some obstacles allow: east, then north, then up or
/// down. It passes through nothing, however far it goes. `Space::sweep` finds the obstacles by itself.
Sweep sweep(const Ground& ground, const Aabb& box, Vec3 travel, const SweepOptions& options = {},
            std::vector<Obstacle> obstacles = {});

}  // namespace retick::space
