#include "sim/systems/motion/travel.hpp"

#include <algorithm>

namespace retick::motion {
namespace {

using Axis = Fixed Vec3::*;

/// Under a whole voxel, so that the rise of a ramp in one stride is never mistaken for a step.
constexpr Fixed stride_max = Fixed::ratio(1, 2);

/// Gives two movers the velocity of their centre of mass along an axis, as in a collision with no bounce.
void join(Mover& a, Mover& b, Axis axis) {
    const std::int64_t momentum =
        (a.entity.velocity.*axis).raw * a.kind->mass_g + (b.entity.velocity.*axis).raw * b.kind->mass_g;
    const Fixed shared = Fixed::from_raw(divide_rounded(momentum, a.kind->mass_g + b.kind->mass_g));
    a.entity.velocity.*axis = shared;
    b.entity.velocity.*axis = shared;
}

/// One mover's way through one tick: east, then north, then up or down.
class Journey {
public:
    Journey(const Ground& ground, Mover& mover) : ground_(&ground), mover_(&mover), entity_(&mover.entity) {}

    void run() {
        const Vec3 start = entity_->position;
        follow_support();
        go_level(&Vec3::x);
        go_level(&Vec3::y);
        const Fixed rise = mover_->travel.z;
        if (rise.raw > 0) {
            go_up(rise);
            return;
        }
        // What it could have climbed it also walks down, where it would otherwise hop. A liquid pours down steps.
        const Fixed gone = abs(entity_->position.x - start.x) + abs(entity_->position.y - start.y);
        const bool clings = entity_->is_supported != 0 && gone.raw > 0;
        const Fixed ledge = mover_->is_solid() ? mover_->kind->step_height : mover_->kind->size.z;
        go_down(-rise, clings ? gone + ledge : Fixed{});
    }

private:
    /// Those that already overlap it are let go, and those that stand on it are lifted in their own turn.
    bool is_obstacle(const Mover& other) const {
        return other.entity.support != mover_->id && !other.extent().overlaps(mover_->extent());
    }

    Mover* obstacle_in(const Extent& extent) const {
        const auto found = std::ranges::find_if(mover_->neighbours, [&](const Mover* other) {
            return other->extent().overlaps(extent) && is_obstacle(*other);
        });
        return found == mover_->neighbours.end() ? nullptr : *found;
    }

    /// How much of a rise the terrain leaves room for.
    Fixed headroom(const Extent& extent, Fixed rise) const {
        const Fixed head = extent.high.z;
        const Fixed ceiling = ground_->lowest_bottom(extent.between(head, head + rise)).value_or(head + rise);
        return std::max(Fixed{}, std::min(ceiling - head, height_max - extent.low.z));
    }

    void follow_support() {
        const Extent extent = mover_->extent();
        for (const Mover* other : mover_->neighbours) {
            if (other->id == entity_->support && other->extent().overlaps(extent))
                entity_->position.z += headroom(extent, other->extent().high.z - extent.low.z);
        }
    }

    /// Goes a short way, and up whatever it can climb there. It stays where it is, and is false, if that is blocked.
    bool stride(Axis axis, Fixed distance) {
        const Extent before = mover_->extent();
        Vec3 way;
        way.*axis = distance;
        const Extent after = before.moved(way);
        Extent entered = after;
        if (distance.raw > 0) {
            entered.low.*axis = before.high.*axis;
        } else {
            entered.high.*axis = before.low.*axis;
        }
        struck_ = obstacle_in(entered);
        if (struck_ != nullptr || !ground_->is_within_walls(after)) return false;

        way.z = std::max(Fixed{}, ground_->highest_top(entered).value_or(Fixed{}) - before.low.z);
        if (way.z.raw > 0) {
            const Fixed step = entity_->is_supported != 0 ? mover_->kind->step_height : Fixed{};
            if (way.z > std::max(abs(distance), step) || headroom(after, way.z) < way.z) return false;
            if (obstacle_in(before.moved(way)) != nullptr) return false;
        }
        entity_->position += way;
        return true;
    }

    void go_level(Axis axis) {
        const int sign = (mover_->travel.*axis).raw < 0 ? -1 : 1;
        for (Fixed left = abs(mover_->travel.*axis); left.raw > 0; left -= stride_max) {
            if (!stride(axis, std::min(left, stride_max) * sign)) {
                collide(axis, sign, std::min(left, stride_max));
                return;
            }
        }
    }

    /// Closes by halves on whatever is less than `gap` away, and stops against it.
    void collide(Axis axis, int sign, Fixed gap) {
        Mover* struck = struck_;
        while (gap > smallest_step) {
            const Fixed half = gap / 2;
            if (stride(axis, half * sign)) {
                gap -= half;
            } else {
                gap = half;
                struck = struck_;
            }
        }
        if (struck == nullptr) {
            entity_->velocity.*axis = {};
        } else if ((entity_->velocity.*axis - struck->entity.velocity.*axis).raw * sign > 0) {
            join(*mover_, *struck, axis);
        }
    }

    void go_up(Fixed rise) {
        const Extent extent = mover_->extent();
        Fixed room = headroom(extent, rise);
        Mover* struck = nullptr;
        while (room.raw > 0) {
            Mover* above = obstacle_in(extent.between(extent.high.z, extent.high.z + room));
            if (above == nullptr) break;
            struck = above;
            room = above->entity.position.z - extent.high.z;
        }
        entity_->position.z += room;
        leave_ground();
        if (struck != nullptr) {
            join(*mover_, *struck, &Vec3::z);
        } else if (room < rise) {
            entity_->velocity.z = {};
        }
    }

    /// Falls by `drop`, or by up to `cling` if it can land within that.
    void go_down(Fixed drop, Fixed cling) {
        const Extent extent = mover_->extent();
        const Fixed feet = extent.low.z;
        const Fixed lowest = feet - std::max(drop, cling);
        std::optional<Fixed> floor = ground_->highest_top(extent.between(lowest - smallest_step, feet));
        Mover* below = nullptr;
        for (Mover* other : mover_->neighbours) {
            const Extent theirs = other->extent();
            if (theirs.high.z > feet || floor >= theirs.high.z || theirs.common_area(extent) == 0) continue;
            floor = theirs.high.z;
            below = other;
        }
        if (!floor || *floor < lowest) {
            entity_->position.z -= drop;
            leave_ground();
            return;
        }
        entity_->position.z = std::min(feet, *floor);
        land_on(below);
    }

    /// Null stands for the terrain.
    void land_on(Mover* below) {
        const bool is_in_flight = below != nullptr && below->entity.velocity.z.raw != 0;
        if (is_in_flight) {
            join(*mover_, *below, &Vec3::z);
            leave_ground();
            return;
        }
        entity_->velocity.z = {};
        entity_->is_supported = below == nullptr || below->kind->can_stack ? 1 : 0;
        entity_->support = below == nullptr ? 0 : below->id;
    }

    void leave_ground() {
        entity_->is_supported = 0;
        entity_->support = 0;
    }

    const Ground* ground_;
    Mover* mover_;
    Entity* entity_;
    /// The neighbour that blocked the last stride, if one did.
    Mover* struck_ = nullptr;
};

}  // namespace

void travel(const Ground& ground, Mover& mover) {
    Journey(ground, mover).run();
}

void drift(const Ground& ground, const World& world, Mover& mover) {
    Entity& entity = mover.entity;
    const Vec3 wanted = entity.position + mover.travel;
    entity.position = ground.within_walls(wanted, mover.kind->size);
    entity.position.z = std::max(Fixed{}, std::min(wanted.z, Fixed::whole(world.size.z) - mover.kind->size.z));
    for (const Axis axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
        if (entity.position.*axis != wanted.*axis) entity.velocity.*axis = {};
    }
}

}  // namespace retick::motion
