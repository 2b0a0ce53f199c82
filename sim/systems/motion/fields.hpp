#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/schedule/view.hpp"
#include "sim/space/occupant.hpp"

// What other systems and presenters may read of motion. While the system is off there are no entities.

namespace retick::motion {

/// Energy counts this many to a joule.
inline constexpr std::int64_t energy_units = 1'000'000'000;

/// An upright box that moves and never turns.
struct Entity {
    /// What it has left to spend on force, in `energy_units`.
    std::int64_t energy = 0;
    /// The mass that rests on it, directly or through others, in grams.
    std::int64_t load_g = 0;
    /// What its legs have yet to pass on of a landing on a thing, in grams of weight for a tick.
    std::int64_t landing_g = 0;
    /// The middle of its underside, in voxels.
    Vec3 position;
    /// In metres a second.
    Vec3 velocity;
    /// The force that it is asked to exert, as a share of its greatest. It holds until it is changed.
    Vec3 drive;
    /// The level direction, of length 1, in which it was last driven.
    Vec3 facing;
    /// The permanent id from its data.
    std::int32_t kind = 0;
    /// The number of the player who drives it, from 1; 0 for any other entity.
    std::int32_t player = 0;
    /// 1 while it stands on the terrain or on anything solid.
    std::int32_t is_supported = 0;
    /// The entity that it stands on or is sliding off, or 0.
    RowId support = 0;
    /// The thing of another system that it stands on, or zeros.
    space::OccupantId footing;
    /// How hard it swims up, from -1, which is down, to 1. It holds until it is changed.
    Fixed stroke;
    /// How much of it is under water, from 0 to 1.
    Fixed immersion;

    /// See Columns.
    static void columns(Columns<Entity>& add) {
        add("energy", &Entity::energy);
        add("load_g", &Entity::load_g);
        add("landing_g", &Entity::landing_g);
        add("position", &Entity::position);
        add("velocity", &Entity::velocity);
        add("drive", &Entity::drive);
        add("facing", &Entity::facing);
        add("kind", &Entity::kind);
        add("player", &Entity::player);
        add("is_supported", &Entity::is_supported);
        add("support", &Entity::support);
        add("footing", &Entity::footing);
        add("stroke", &Entity::stroke);
        add("immersion", &Entity::immersion);
    }
};
/// Ids count from 1 in the order of placing.
inline constexpr Table<Entity> entities{"motion.entities"};

}  // namespace retick::motion
