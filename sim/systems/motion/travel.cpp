#include "sim/systems/motion/travel.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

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

/// Shares a solid's momentum along a level axis with another system's thing.
void shove(Tick& tick, const Surroundings& surroundings, Mover& mover, const space::Occupant& other, int axis) {
    const Vec3 point = other.bounds.nearest_to(mover.bounds().middle());
    const Fixed theirs = surroundings.velocity_of(other, point)[axis];
    Fixed& own = mover.entity.velocity[axis];
    if ((own > theirs) != (mover.travel[axis].raw > 0) || own == theirs) return;
    if (!surroundings.yields(other)) {
        own = theirs;
        return;
    }
    const Fixed shared = joint_velocity(own, mover.kind->mass_g, theirs, other.mass_g);
    constexpr std::int64_t impulse_max = Fixed::whole(32'000).raw;
    const std::int64_t impulse = multiply_divide((std::exchange(own, shared) - shared).raw, mover.kind->mass_g, 1000);
    tick.send(space::Impulse{other.id, point,
                             Vec3::along(axis, Fixed::from_raw(std::clamp(impulse, -impulse_max, impulse_max)))});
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

void collide_upright(Mover& mover, const space::Sweep& sweep) {
    Entity& entity = mover.entity;
    entity.is_supported = 0;
    entity.support = 0;
    if (!sweep.contacts[2].is_blocked) return;
    Mover* other = neighbour_of(mover, sweep.contacts[2].occupant);
    if (other != nullptr && (!sweep.is_supported || other->entity.velocity.z.raw != 0)) {
        join(mover, *other, 2);
        return;
    }
    entity.velocity.z = {};
    entity.is_supported = sweep.is_supported && (other == nullptr || other->kind->can_stack) ? 1 : 0;
    entity.support = other == nullptr ? 0 : other->id;
}

}  // namespace

void travel(Tick& tick, const Surroundings& surroundings, Mover& mover) {
    // A liquid pours down steps.
    const space::SweepOptions options{.step_height = mover.kind->step_height,
                                      .step_down = mover.is_solid() ? mover.kind->step_height : mover.kind->size.z,
                                      .is_supported = mover.entity.is_supported != 0};
    std::vector<space::Obstacle> obstacles =
        surroundings.obstacles_in(space::sweep_reach(mover.bounds(), mover.travel, options));
    for (const Mover* other : mover.neighbours) obstacles.push_back(obstacle_of(mover, *other));
    const space::Sweep sweep =
        space::sweep(surroundings.ground(), mover.bounds(), mover.travel, options, std::move(obstacles));
    mover.entity.position += sweep.moved;
    for (int axis = 0; axis < 2; ++axis) {
        if (sweep.contacts[axis].is_blocked)
            collide_level(tick, surroundings, mover, sweep.contacts[axis].occupant, axis);
    }
    collide_upright(mover, sweep);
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
