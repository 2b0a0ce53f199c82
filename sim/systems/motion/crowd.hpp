#pragma once

#include <cstddef>
#include <vector>

#include "sim/space/sweep.hpp"
#include "sim/systems/motion/fields.hpp"
#include "sim/systems/motion/kinds.hpp"

namespace retick::motion {

using space::Aabb;
using space::Ground;
using space::height_max;
using space::smallest_step;

/// Without its upright part.
constexpr Vec3 level(Vec3 vector) {
    return {vector.x, vector.y, {}};
}

/// Whether water, and nothing else, bears an entity.
constexpr bool is_afloat(const Entity& entity) {
    return entity.immersion.raw > 0 && entity.is_supported == 0;
}

/// Whether an entity rises or falls with what it stands on, or with the water.
constexpr bool is_moving_floor(const Entity& entity) {
    return is_afloat(entity) || (entity.is_supported != 0 && entity.velocity.z.raw != 0);
}

/// Of a velocity in m/s, in newton seconds, and no more than an Impulse holds.
Vec3 momentum_of(Vec3 velocity, std::int64_t mass_g);

/// The velocity of the centre of mass of two things, which both have after a collision with no bounce.
Fixed joint_velocity(Fixed first, std::int64_t first_g, Fixed second, std::int64_t second_g);

/// A heavier thing that has run into an entity's side.
struct Ram {
    /// Zeros for none.
    space::OccupantId thing;
    int axis = 0;
    /// How far the entity must go along that axis to be clear of it, in voxels.
    Fixed way;
    /// How far it went along that axis in this tick, and what stopped it there.
    Fixed gone;
    space::SweepContact stop;
};

/// An entity during one step.
struct Mover {
    RowId id = 0;
    const Kind* kind = nullptr;
    Entity entity;
    /// How far it would go in this tick if nothing were in its way, in voxels.
    Vec3 travel;
    /// The share of its weight that water bears.
    Fixed lift;
    /// Whether it rises and falls with what it stands on.
    bool rides = false;
    Ram ram;
    /// The downward force of bodies that it feels, as a weight in grams.
    std::int64_t pressed_g = 0;
    /// Whether it was squeezed harder than it can bear.
    bool is_flattened = false;
    /// The solids that it can reach in this tick. Only a solid has any.
    std::vector<Mover*> neighbours;

    Aabb bounds() const { return Aabb::standing(entity.position, kind->size); }
    bool is_solid() const { return kind->matter == Matter::solid; }
};

/// Another solid, as a mover's sweep meets it.
space::Obstacle obstacle_of(const Mover& mover, const Mover& other);

/// All entities, lowest first and then oldest first, so that a support always comes before what stands on it.
std::vector<Mover> gather(const View& view);

/// Fills each solid's `neighbours`, given everyone's `travel`.
void find_neighbours(std::vector<Mover>& movers);

}  // namespace retick::motion
