#include "sim/systems/motion/ramming.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/space/loads.hpp"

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

bool can_shove(const Surroundings& surroundings, const space::Occupant& thing, const Mover& mover) {
    return !surroundings.yields(thing) || thing.mass_g >= mover.kind->mass_g;
}

bool can_flatten(const Surroundings& surroundings, const space::Occupant& thing, const Mover& mover) {
    return mover.kind->capacity_g != unlimited &&
           (!surroundings.yields(thing) || thing.mass_g > mover.kind->capacity_g);
}

/// A row of entities that one thing shoves along an axis.
class Queue {
public:
    Queue(const Surroundings& surroundings, std::span<Mover> movers, const space::Occupant& ram, int axis)
        : surroundings_(&surroundings), movers_(movers), ram_(&ram), axis_(axis) {}

    /// Null for anything but an entity.
    Mover* find(space::OccupantId id) const {
        return id.is_in(entities) ? &*std::ranges::find(movers_, id.row, &Mover::id) : nullptr;
    }

    /// Moves one by `way`, in voxels, with those ahead of it. The result is what stopped the row, if anything did.
    space::SweepContact shove(Mover& mover, Fixed way) const {
        const Fixed goal = mover.entity.position[axis_] + way;
        for (;;) {
            const space::SweepContact met = slide(mover, goal);
            Mover* next = find(met.occupant);
            if (next == nullptr || !can_shove(*surroundings_, *ram_, *next)) return met;
            const space::SweepContact end = shove(*next, goal - mover.entity.position[axis_]);
            if (!end.is_blocked) continue;
            slide(mover, goal);
            return end;
        }
    }

private:
    space::SweepContact slide(Mover& mover, Fixed goal) const {
        const space::SweepOptions options{.is_supported = false};
        const Vec3 travel = Vec3::along(axis_, goal - mover.entity.position[axis_]);
        const Aabb reach = space::sweep_reach(mover.bounds(), travel, options);
        std::vector<space::Obstacle> obstacles = surroundings_->obstacles_in(reach);
        for (const Mover& other : movers_) {
            if (&other != &mover && other.is_solid() && other.bounds().overlaps(reach))
                obstacles.push_back(obstacle_of(mover, other));
        }
        const space::Sweep sweep =
            space::sweep(surroundings_->ground(), mover.bounds(), travel, options, std::move(obstacles));
        mover.entity.position += sweep.moved;
        return sweep.contacts[axis_];
    }

    const Surroundings* surroundings_;
    std::span<Mover> movers_;
    const space::Occupant* ram_;
    int axis_;
};

/// In m/s.
Fixed speed_of(const Surroundings& surroundings, const space::Occupant& thing, int axis) {
    return surroundings.velocity_of(thing, thing.bounds.middle())[axis];
}

/// So great an impulse anywhere but at its middle would set a thing spinning.
void push(Tick& tick, const space::Occupant& thing, Vec3 newton_seconds) {
    tick.send(space::Impulse{thing.id, thing.bounds.middle(), newton_seconds});
}

/// Takes a thing's speed along an axis, if it yields and goes the way of `sign`.
void halt(Tick& tick, const Surroundings& surroundings, const space::Occupant& thing, int axis, int sign) {
    const Fixed speed = speed_of(surroundings, thing, axis);
    if (surroundings.yields(thing) && (speed * sign).raw > 0)
        push(tick, thing, momentum_of(Vec3::along(axis, -speed), thing.mass_g));
}

/// What is at the far end of a row, and can give way.
struct Loose {
    /// Along the row, in m/s.
    Fixed speed;
    std::int64_t mass_g = 0;
};

/// Makes a ram and what is loose at the end of its row meet as if the row were rigid, and part by `parting`, in m/s.
/// The force between them squeezes the mover. The result is the velocity that the loose one is to gain.
Vec3 meet(Tick& tick, const Surroundings& surroundings, const Mover& mover, const space::Occupant& thing, Loose loose,
          Fixed parting) {
    const int axis = mover.ram.axis;
    const Fixed own = speed_of(surroundings, thing, axis) + parting;
    if ((own > loose.speed) != (mover.ram.way.raw > 0)) return {};
    const Fixed shared =
        surroundings.yields(thing) ? joint_velocity(own, thing.mass_g, loose.speed, loose.mass_g) : own;
    const Vec3 gain = Vec3::along(axis, shared - loose.speed);
    const Vec3 momentum = momentum_of(gain, loose.mass_g);
    if (surroundings.yields(thing)) push(tick, thing, -momentum);
    tick.send(
        space::Press{.target = space::OccupantId::of(entities, mover.id),
                     .squeeze_mn = Decimal::of(abs(momentum[axis])).scaled(std::int64_t{1000} * ticks_per_second)});
    return gain;
}

void stop_ram(Tick& tick, const Surroundings& surroundings, std::span<Mover> movers, Mover& mover) {
    const Ram& ram = mover.ram;
    const space::Occupant* thing = surroundings.find(ram.thing);
    if (thing == nullptr || !ram.stop.is_blocked) return;
    const Queue row(surroundings, movers, *thing, ram.axis);
    const int sign = ram.way.raw > 0 ? 1 : -1;
    const Fixed goal = mover.entity.position[ram.axis] + ram.way - ram.gone;
    const auto depth = [&] { return std::max((goal - mover.entity.position[ram.axis]) * sign, Fixed{}); };
    const space::SweepContact end = ram.stop.occupant.is_in(entities) ? row.shove(mover, depth() * sign) : ram.stop;
    // One that is inside the thing meets that on all sides.
    if (!end.is_blocked || end.occupant == ram.thing) return;
    mover.is_flattened = can_flatten(surroundings, *thing, mover) && depth() * 3 > mover.kind->size[ram.axis];
    if (mover.is_flattened) return;
    // Half the overlap goes in a tick, or a motor would creep on through the row.
    const Fixed parting = surroundings.metres_per_second(depth() * sign / 2);
    const space::Occupant* other = surroundings.find(end.occupant);
    if (Mover* last = row.find(end.occupant)) {
        const Loose loose{last->entity.velocity[ram.axis], last->kind->mass_g};
        last->entity.velocity += meet(tick, surroundings, mover, *thing, loose, parting);
    } else if (other == nullptr || !surroundings.yields(*other)) {
        halt(tick, surroundings, *thing, ram.axis, sign);
    } else {
        const Loose loose{speed_of(surroundings, *other, ram.axis), other->mass_g};
        push(tick, *other, momentum_of(meet(tick, surroundings, mover, *thing, loose, parting), loose.mass_g));
    }
}

/// How far a thing has risen into some bounds from below, in voxels.
Fixed rise_into(const Surroundings& surroundings, const space::Occupant& thing, const Aabb& bounds) {
    Fixed deepest;
    for (const space::Obstacle& obstacle : surroundings.obstacles_in(bounds)) {
        if (obstacle.occupant != thing.id || obstacle.rise.raw <= 0) continue;
        const Vec3 from_low = obstacle.box.high - bounds.low;
        const Vec3 from_high = bounds.high - obstacle.box.low;
        if (from_low.z <= std::min({from_low.x, from_low.y, from_high.x, from_high.y, rim + obstacle.rise}))
            deepest = std::max(deepest, from_low.z);
    }
    return deepest;
}

void stop_floor(Tick& tick, const Surroundings& surroundings, Mover& mover) {
    const space::Occupant* floor = surroundings.find(mover.entity.footing);
    if (floor == nullptr || !mover.is_solid() || mover.is_flattened) return;
    const Aabb bounds = mover.bounds();
    if (!surroundings.ground().overlaps(bounds.between(bounds.high.z, bounds.high.z + smallest_step))) return;
    const Fixed depth = rise_into(surroundings, *floor, bounds);
    // A floor that is any deeper bears nothing: see space::Obstacle.
    mover.is_flattened = can_flatten(surroundings, *floor, mover) && depth > rim;
    if (!mover.is_flattened && depth.raw > 0) halt(tick, surroundings, *floor, 2, 1);
}

}  // namespace

void give_way(const Surroundings& surroundings, Mover& mover) {
    if (!mover.is_solid() || !surroundings.has_solids()) return;
    const Aabb bounds = mover.bounds();
    const Fixed knees = bounds.low.z + std::max(mover.kind->step_height, rim);
    if (knees >= bounds.high.z - rim) return;
    for (const space::Obstacle& obstacle : surroundings.obstacles_in(bounds.between(knees, bounds.high.z - rim))) {
        const space::Occupant& thing = *surroundings.find(obstacle.occupant);
        if (thing.id == mover.entity.footing || !can_shove(surroundings, thing, mover)) continue;
        const Ram ram = ram_by(thing, obstacle.box, bounds);
        if (abs(ram.way) > abs(mover.ram.way)) mover.ram = ram;
    }
    Fixed& travel = mover.travel[mover.ram.axis];
    if (mover.ram.way.raw > 0) travel = std::max(travel, mover.ram.way);
    if (mover.ram.way.raw < 0) travel = std::min(travel, mover.ram.way);
}

void stop_rams(Tick& tick, const Surroundings& surroundings, std::span<Mover> movers) {
    if (!surroundings.has_solids()) return;
    for (Mover& mover : movers) {
        stop_ram(tick, surroundings, movers, mover);
        stop_floor(tick, surroundings, mover);
    }
}

}  // namespace retick::motion
