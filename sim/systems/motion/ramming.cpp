#include "sim/systems/motion/ramming.hpp"

#include <algorithm>

namespace retick::motion {
namespace {

/// In voxels: what is no further from an entity's top or underside meets it from above or below.
constexpr Fixed rim = Fixed::ratio(1, 2);

/// How one box of a thing rams an entity's bounds. Its way is zero if it does not.
Ram ram_by(const space::Occupant& thing, const Aabb& box, const Aabb& bounds) {
    const Vec3 velocity = thing.velocity_at(box.middle());
    const int axis = abs(velocity.x) >= abs(velocity.y) ? 0 : 1;
    if (abs(velocity[axis]) <= abs(velocity.z)) return {};
    const Vec3 from_low = box.high - bounds.low;
    const Vec3 from_high = bounds.high - box.low;
    const bool is_rising = velocity[axis].raw > 0;
    const Fixed depth = is_rising ? from_low[axis] : from_high[axis];
    // It has come from behind, and does not scrape along a side or lie ahead.
    if (depth > std::min({from_low[1 - axis], from_high[1 - axis], is_rising ? from_high[axis] : from_low[axis]}))
        return {};
    return {thing.id, axis, is_rising ? depth : -depth};
}

}  // namespace

void give_way(const Surroundings& surroundings, Mover& mover) {
    if (!mover.is_solid() || !surroundings.has_solids()) return;
    const Aabb bounds = mover.bounds();
    const Fixed knees = bounds.low.z + std::max(mover.kind->step_height, rim);
    if (knees >= bounds.high.z - rim) return;
    for (const space::Obstacle& obstacle : surroundings.obstacles_in(bounds.between(knees, bounds.high.z - rim))) {
        const space::Occupant& thing = *surroundings.find(obstacle.occupant);
        if (thing.id == mover.entity.footing || (surroundings.yields(thing) && thing.mass_g < mover.kind->mass_g))
            continue;
        const Ram ram = ram_by(thing, obstacle.box, bounds);
        if (abs(ram.way) > abs(mover.ram.way)) mover.ram = ram;
    }
    Fixed& travel = mover.travel[mover.ram.axis];
    if (mover.ram.way.raw > 0) travel = std::max(travel, mover.ram.way);
    if (mover.ram.way.raw < 0) travel = std::min(travel, mover.ram.way);
}

void stop_ram(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Sweep& sweep) {
    const auto& [id, axis, way] = mover.ram;
    const space::Occupant* thing = surroundings.find(id);
    if (thing == nullptr || !sweep.contacts[axis].is_blocked) return;
    const space::Occupant* wall = surroundings.find(sweep.contacts[axis].occupant);
    if (sweep.contacts[axis].occupant.is_in(entities) || (wall != nullptr && surroundings.yields(*wall))) return;

    const bool yields = surroundings.yields(*thing);
    const bool is_heavy = mover.kind->capacity_g != unlimited && (!yields || thing->mass_g > mover.kind->capacity_g);
    mover.is_flattened = is_heavy && abs(way - sweep.moved[axis]) * 3 > mover.kind->size[axis];
    if (mover.is_flattened || !yields) return;
    // So great an impulse anywhere else would set it spinning.
    const Vec3 point = thing->bounds.middle();
    const Fixed speed = surroundings.velocity_of(*thing, point)[axis];
    if ((speed.raw > 0) == (way.raw > 0))
        tick.send(space::Impulse{id, point, momentum_of(Vec3::along(axis, -speed), thing->mass_g)});
}

}  // namespace retick::motion
