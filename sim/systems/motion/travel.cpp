#include "sim/systems/motion/travel.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace retick::motion {
namespace {

void join(Mover& a, Mover& b, int axis) {
    a.entity.velocity[axis] = b.entity.velocity[axis] =
        joint_velocity(a.entity.velocity[axis], a.kind->mass_g, b.entity.velocity[axis], b.kind->mass_g);
}

/// Null for anything but an entity.
Mover* neighbour_of(const Mover& mover, space::OccupantId id) {
    return id.is_in(entities) ? *std::ranges::find(mover.neighbours, id.row, &Mover::id) : nullptr;
}

/// The velocity that an entity's own force gives it in a tick, in m/s.
Fixed stride_of(const Kind& kind) {
    return Fixed::from_raw(std::min<std::int64_t>(
        multiply_divide(kind.force_max_mn, Fixed::unit, kind.mass_g * ticks_per_second), 2 * speed_max * Fixed::unit));
}

/// How much of the velocity that an entity loses along an axis is passed to a thing, in m/s. One that walks on firm
/// ground pushes with no more than its own force, and its feet take the rest. In the air it has nothing to push
/// against, so its own force counts for nothing.
Fixed passed_on(const Surroundings& surroundings, const Mover& mover, int axis, Fixed lost) {
    const Entity& entity = mover.entity;
    if (axis == 2 || mover.kind->force_max_mn == 0) return lost;
    const Fixed own = std::clamp(lost, -stride_of(*mover.kind), stride_of(*mover.kind));
    if (entity.is_supported == 0) return entity.immersion.raw == 0 && entity.drive[axis].raw != 0 ? lost - own : lost;
    const space::Occupant* footing = surroundings.find(entity.footing);
    const bool stands_firm = footing == nullptr || !surroundings.yields(*footing);
    return stands_firm && abs(entity.velocity[axis]) <= mover.kind->max_speed ? own : lost;
}

/// Shares a solid's momentum along an axis with another system's thing. If it has yet to touch that, it does so only
/// where the meeting would be harder than it can push.
void shove(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Occupant& other, int axis,
           bool touches = true) {
    const Vec3 point =
        other.bounds.nearest_to(axis == 2 && mover.travel.z.raw < 0 ? mover.entity.position : mover.bounds().middle());
    const Fixed theirs = surroundings.velocity_of(other, point)[axis];
    Fixed& own = mover.entity.velocity[axis];
    if ((own > theirs) != (mover.travel[axis].raw > 0) || own == theirs) return;
    if (!surroundings.yields(other)) {
        if (touches) own = theirs;
        return;
    }
    const Fixed shared = joint_velocity(own, mover.kind->mass_g, theirs, other.mass_g);
    const Fixed lost = own - shared;
    const Fixed given = passed_on(surroundings, mover, axis, lost);
    if (given == lost && !touches) return;
    own = given == lost ? shared : lerp(theirs, shared, given / lost);
    tick.send(space::Impulse{other.id, point, momentum_of(Vec3::along(axis, given), mover.kind->mass_g)});
}

/// Arms reach for a thing that the next tick's walk would strike, so that it never meets the whole mass at that speed.
void reach_ahead(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Sweep& sweep,
                 const space::SweepOptions& options) {
    const Vec3 way = level(mover.travel) * 3 / 2;
    if (mover.kind->force_max_mn == 0 || !sweep.is_supported || way == Vec3{} || !surroundings.has_solids()) return;
    const space::Sweep further =
        space::sweep(surroundings.ground(), sweep.bounds, way, options,
                     surroundings.obstacles_in(space::sweep_reach(sweep.bounds, way, options)));
    for (int axis = 0; axis < 2; ++axis) {
        const space::Occupant* thing = surroundings.find(further.contacts[axis].occupant);
        if (thing != nullptr && !sweep.contacts[axis].is_blocked) shove(tick, surroundings, mover, *thing, axis, false);
    }
}

/// Makes a swimmer rise along a bank or a raft that it is driven against, if a jump from the surface would clear that.
bool climb_out(const Forces& forces, const Surroundings& surroundings, Mover& mover, space::OccupantId struck,
               int axis) {
    const Kind& kind = *mover.kind;
    Entity& entity = mover.entity;
    const Fixed deep = Fixed::ratio(1, 2);
    const bool swims = is_afloat(entity) || entity.immersion > deep;
    const bool heads_there =
        entity.drive[axis].raw != 0 && (entity.drive[axis].raw > 0) == (mover.travel[axis].raw > 0);
    if (!swims || !heads_there || entity.stroke.raw < 0 || kind.jump_speed.raw == 0 || struck.is_in(entities))
        return false;
    const space::Occupant* thing = surroundings.find(struck);
    if (thing != nullptr && surroundings.yields(*thing) && thing->mass_g < kind.mass_g) return false;

    const Vec3 forward = Vec3::along(axis, Fixed::ratio(mover.travel[axis].raw > 0 ? 1 : -1, 2));
    const Fixed rise = kind.size.z * entity.immersion + forces.jump_height(kind) * 3 / 4;
    const Aabb on_top = mover.bounds().moved(forward + Vec3::along(2, rise));
    if (surroundings.ground().overlaps(on_top) || !surroundings.obstacles_in(on_top).empty()) return false;
    entity.velocity[axis] = thing != nullptr ? surroundings.velocity_of(*thing, entity.position)[axis] : Fixed{};
    entity.velocity.z =
        std::max(entity.velocity.z, entity.immersion > deep / 4 ? kind.jump_speed / 2 : kind.jump_speed);
    return true;
}

/// Adds the things that a walker can step on to once more, wider by its stride. It is then up before its feet strike
/// them, and does not shove a plank along in front of it.
void widen_steps(const Surroundings& surroundings, const Mover& mover, std::vector<space::Obstacle>& obstacles) {
    const Aabb bounds = mover.bounds();
    const Fixed stride = length(level(mover.travel)) + Fixed::ratio(1, 4);
    const Vec3 wider{stride, stride, {}};
    const Aabb way = bounds.joined(bounds.moved(level(mover.travel)));
    const Aabb feet = Aabb{way.low - wider, way.high + wider}.between(bounds.low.z - smallest_step,
                                                                      bounds.low.z + mover.kind->step_height);
    for (space::Obstacle step : surroundings.obstacles_in(feet)) {
        const space::Occupant& thing = *surroundings.find(step.occupant);
        step.box = {step.box.low - wider, step.box.high + wider};
        if (surroundings.yields(thing) && thing.bounds.high.z <= feet.high.z && !step.box.overlaps(bounds))
            obstacles.push_back(step);
    }
}

/// How much of a rise, in voxels, a ceiling leaves to the entities that are stacked on a mover.
Fixed room_for_riders(const Surroundings& surroundings, const Mover& mover, Fixed rise) {
    for (const Mover* rider : mover.neighbours) {
        const Aabb bounds = rider->bounds();
        if (rider->entity.support != mover.id || bounds.low.z <= mover.entity.position.z) continue;
        const Aabb above = bounds.between(bounds.high.z, bounds.high.z + rise);
        Fixed ceiling = surroundings.ground().lowest_bottom(above).value_or(above.high.z);
        for (const space::Obstacle& obstacle : surroundings.obstacles_in(above)) {
            if (!surroundings.yields(*surroundings.find(obstacle.occupant)))
                ceiling = std::min(ceiling, obstacle.box.low.z);
        }
        rise = room_for_riders(surroundings, *rider, std::clamp(ceiling - bounds.high.z, Fixed{}, rise));
    }
    return rise;
}

/// Riders make way for a mover that rises, but only as far as they can. Adds a ceiling for it where they cannot.
void add_riders_ceiling(const Surroundings& surroundings, const Mover& mover, std::vector<space::Obstacle>& obstacles) {
    if (mover.travel.z.raw <= 0) return;
    // A floor that has risen lifts it by about as much again.
    const Fixed rise = mover.travel.z * 2 + Fixed::whole(1);
    const Fixed room = room_for_riders(surroundings, mover, rise);
    const Aabb way = mover.bounds().joined(mover.bounds().moved(level(mover.travel)));
    if (room < rise) obstacles.push_back({.box = way.between(way.high.z + room, way.high.z + rise * 2)});
}

/// Legs reach for a thing that the next tick's fall would strike, so that it never meets the whole mass at that speed.
void reach_down(const Surroundings& surroundings, Mover& mover, space::Sweep& sweep) {
    if (mover.kind->jump_speed.raw == 0 || mover.travel.z.raw >= 0 || !surroundings.has_solids()) return;
    const Vec3 fall = Vec3::along(2, mover.travel.z * 5 / 4);
    const space::Sweep further = space::sweep(surroundings.ground(), sweep.bounds, fall, {},
                                              surroundings.obstacles_in(space::sweep_reach(sweep.bounds, fall, {})));
    const auto is_in_the_way = [&](const Mover* other) { return other->bounds().overlaps(further.bounds); };
    if (further.contacts[2].occupant == space::OccupantId{} || std::ranges::any_of(mover.neighbours, is_in_the_way))
        return;
    mover.entity.position += further.moved;
    sweep.contacts[2] = further.contacts[2];
    sweep.is_supported = true;
}

/// Legs spread a landing on a thing over the next ticks, as more weight.
void land_on(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Occupant& thing) {
    const Decimal gravity = tick.world().gravity;
    if (mover.kind->jump_speed.raw == 0 || gravity < 1) {
        shove(tick, surroundings, mover, thing, 2);
        return;
    }
    Entity& entity = mover.entity;
    const Fixed floor = surroundings.velocity_of(thing, entity.position).z;
    const Decimal ticks = Decimal::of(std::max(floor - entity.velocity.z, Fixed{})) * ticks_per_second / gravity;
    entity.landing_g = ticks.scaled(mover.kind->mass_g);
    entity.velocity.z = std::max(entity.velocity.z, floor);
}

void collide_level(Tick& tick, const Surroundings& surroundings, Mover& mover, space::OccupantId struck, int axis) {
    const int sign = mover.travel[axis].raw < 0 ? -1 : 1;
    if (Mover* other = neighbour_of(mover, struck)) {
        if ((mover.entity.velocity[axis] - other->entity.velocity[axis]).raw * sign > 0) join(mover, *other, axis);
    } else if (const space::Occupant* thing = surroundings.find(struck)) {
        shove(tick, surroundings, mover, *thing, axis);
    } else {
        mover.entity.velocity[axis] = {};
    }
}

void collide_upright(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Sweep& sweep) {
    Entity& entity = mover.entity;
    entity.is_supported = 0;
    entity.support = 0;
    entity.footing = {};
    if (!sweep.contacts[2].is_blocked) return;
    Mover* other = neighbour_of(mover, sweep.contacts[2].occupant);
    const space::Occupant* thing = surroundings.find(sweep.contacts[2].occupant);
    if (other != nullptr && sweep.is_supported && is_moving_floor(other->entity)) {
        if (!mover.rides) join(mover, *other, 2);
    } else if (other != nullptr && (!sweep.is_supported || other->entity.velocity.z.raw != 0)) {
        join(mover, *other, 2);
        return;
    } else if (thing == nullptr) {
        entity.velocity.z = {};
    } else if (!mover.rides && sweep.is_supported) {
        land_on(tick, surroundings, mover, *thing);
    } else if (!mover.rides) {
        shove(tick, surroundings, mover, *thing, 2);
    }
    entity.is_supported = sweep.is_supported && (other == nullptr || other->kind->can_stack) ? 1 : 0;
    entity.support = other == nullptr ? 0 : other->id;
    if (thing != nullptr && sweep.is_supported) entity.footing = thing->id;
}

}  // namespace

void travel(Tick& tick, const Forces& forces, const Surroundings& surroundings, Mover& mover) {
    // A liquid pours down steps.
    const space::SweepOptions options{.step_height = mover.kind->step_height,
                                      .step_down = mover.is_solid() ? mover.kind->step_height : mover.kind->size.z,
                                      .is_supported = mover.entity.is_supported != 0};
    std::vector<space::Obstacle> obstacles =
        surroundings.obstacles_in(space::sweep_reach(mover.bounds(), mover.travel, options));
    const bool walks = mover.entity.is_supported != 0 && level(mover.entity.drive) != Vec3{};
    if (walks && mover.kind->step_height.raw > 0) widen_steps(surroundings, mover, obstacles);
    for (const Mover* other : mover.neighbours) obstacles.push_back(obstacle_of(mover, *other));
    add_riders_ceiling(surroundings, mover, obstacles);
    space::Sweep sweep =
        space::sweep(surroundings.ground(), mover.bounds(), mover.travel, options, std::move(obstacles));
    mover.entity.position += sweep.moved;
    if (!sweep.is_supported) reach_down(surroundings, mover, sweep);
    collide_upright(tick, surroundings, mover, sweep);
    for (int axis = 0; axis < 2; ++axis) {
        const auto& [is_blocked, struck] = sweep.contacts[axis];
        if (is_blocked && !climb_out(forces, surroundings, mover, struck, axis))
            collide_level(tick, surroundings, mover, struck, axis);
    }
    reach_ahead(tick, surroundings, mover, sweep, options);
    mover.ram.gone = sweep.moved[mover.ram.axis];
    mover.ram.stop = sweep.contacts[mover.ram.axis];
}

void drift(const Ground& ground, const World& world, Mover& mover) {
    Entity& entity = mover.entity;
    const Vec3 wanted = entity.position + mover.travel;
    entity.position = ground.within_walls(wanted, mover.kind->size);
    entity.position.z = std::max(Fixed{}, std::min(wanted.z, Fixed::whole(world.size.z) - mover.kind->size.z));
    for (int axis = 0; axis < 3; ++axis) {
        if (entity.position[axis] != wanted[axis]) entity.velocity[axis] = {};
    }
}

}  // namespace retick::motion
