#include "sim/systems/motion/travel.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/systems/motion/ramming.hpp"

namespace retick::motion {
namespace {

/// The velocity of the centre of mass of two things, which both have after a collision with no bounce.
Fixed joint_velocity(Fixed first, std::int64_t first_g, Fixed second, std::int64_t second_g) {
    const Int128 momentum = Int128{first.raw} * first_g + Int128{second.raw} * second_g;
    return Fixed::from_raw(static_cast<std::int64_t>(divide_rounded(momentum, Int128{first_g} + second_g)));
}

void join(Mover& a, Mover& b, int axis) {
    a.entity.velocity[axis] = b.entity.velocity[axis] =
        joint_velocity(a.entity.velocity[axis], a.kind->mass_g, b.entity.velocity[axis], b.kind->mass_g);
}

space::Obstacle obstacle_of(const Mover& mover, const Mover& other) {
    using Role = space::Obstacle::Role;
    // Those that stand on it are lifted in their own turn.
    const Role role = other.entity.support == mover.id   ? Role::rider
                      : other.id == mover.entity.support ? Role::bearer
                                                         : Role::peer;
    return {.box = other.bounds(), .occupant = space::OccupantId::of(entities, other.id), .role = role};
}

/// Null for anything but an entity.
Mover* neighbour_of(const Mover& mover, space::OccupantId id) {
    return id.is_in(entities) ? *std::ranges::find(mover.neighbours, id.row, &Mover::id) : nullptr;
}

/// Shares a solid's momentum along an axis with another system's thing.
void shove(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Occupant& other, int axis) {
    const Vec3 point =
        other.bounds.nearest_to(axis == 2 && mover.travel.z.raw < 0 ? mover.entity.position : mover.bounds().middle());
    const Fixed theirs = surroundings.velocity_of(other, point)[axis];
    Fixed& own = mover.entity.velocity[axis];
    if ((own > theirs) != (mover.travel[axis].raw > 0) || own == theirs) return;
    if (!surroundings.yields(other)) {
        own = theirs;
        return;
    }
    const Fixed shared = joint_velocity(own, mover.kind->mass_g, theirs, other.mass_g);
    const Vec3 lost = Vec3::along(axis, std::exchange(own, shared) - shared);
    tick.send(space::Impulse{other.id, point, momentum_of(lost, mover.kind->mass_g)});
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
    if (other != nullptr && sweep.is_supported && is_afloat(other->entity)) {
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
    stop_ram(tick, surroundings, mover, sweep);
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
