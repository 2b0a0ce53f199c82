#include "sim/space/sweep.hpp"

#include <algorithm>
#include <utility>

namespace retick::space {
namespace {

/// Under a whole voxel, so that the rise of a ramp in one stride is never mistaken for a step.
constexpr Fixed stride_max = Fixed::ratio(1, 2);
/// Things that others move end a little inside the box, and so do the boxes around turned cells. One that is no deeper
/// than this counts as touching it.
constexpr Fixed overlap_max = Fixed::ratio(1, 2);
/// A box steps on to a thing only where that rises by no more than `tread_rise_max` over the next `tread`, in voxels.
/// The cells of a wall that leans a little would otherwise be a ladder.
constexpr Fixed tread = Fixed::whole(1);
constexpr Fixed tread_rise_max = Fixed::ratio(3, 2);

/// One box's way past the terrain and the obstacles.
class Sweeper {
public:
    Sweeper(const Ground& ground, const Aabb& box, const SweepOptions& options, std::vector<Obstacle> obstacles)
        : ground_(&ground), options_(&options), obstacles_(std::move(obstacles)), box_(box) {}

    Sweep run(Vec3 travel) && {
        const Vec3 start = box_.low;
        resolve_overlaps();
        was_supported_ = options_->is_supported ? *options_->is_supported : floor_within({}).has_value();
        go_level(0, travel.x);
        go_level(1, travel.y);
        if (travel.z.raw > 0) {
            go_up(travel.z);
        } else {
            const Fixed gone = abs(box_.low.x - start.x) + abs(box_.low.y - start.y);
            const bool clings = was_supported_ && gone.raw > 0;
            go_down(-travel.z, clings ? gone + options_->step_down.value_or(options_->step_height) : Fixed{});
        }
        result_.bounds = box_;
        result_.end = {box_.middle().x, box_.middle().y, box_.low.z};
        result_.moved = box_.low - start;
        return result_;
    }

private:
    using Role = Obstacle::Role;

    struct Floor {
        Fixed height;
        const Obstacle* obstacle = nullptr;
    };

    void block(int axis, const Obstacle* by) {
        result_.contacts[axis] = {true, by != nullptr ? by->occupant : OccupantId{}};
    }
    void lift(Fixed by) { box_ = box_.moved(Vec3::along(2, by)); }

    bool is_in(const Obstacle& obstacle, const Aabb& space) const {
        return obstacle.role != Role::rider && obstacle.box.overlaps(space) && !obstacle.box.overlaps(box_);
    }

    const Obstacle* obstacle_in(const Aabb& space) const {
        const auto found = std::ranges::find_if(obstacles_, [&](const Obstacle& each) { return is_in(each, space); });
        return found == obstacles_.end() ? nullptr : &*found;
    }

    /// How much of a rise the terrain leaves room for.
    Fixed headroom(const Aabb& box, Fixed rise) const {
        const Fixed head = box.high.z;
        const Fixed ceiling = ground_->lowest_bottom(box.between(head, head + rise)).value_or(head + rise);
        return std::max(Fixed{}, std::min(ceiling - head, height_max - box.low.z));
    }

    /// Cuts an obstacle back to the side of the box that it is least deep in. If that is the underside it is left as it
    /// is, and the result is how far the box must rise.
    Fixed resolve_overlap(Obstacle& obstacle) const {
        const Vec3 from_low = obstacle.box.high - box_.low;
        const Vec3 from_high = box_.high - obstacle.box.low;
        const Fixed least = std::min({from_low.x, from_low.y, from_low.z, from_high.x, from_high.y, from_high.z});
        if (from_low.z == least) return least <= overlap_max + std::max(obstacle.rise, Fixed{}) ? least : Fixed{};
        for (int axis = 0; axis < 3 && least <= overlap_max; ++axis) {
            if (from_low[axis] == least) {
                obstacle.box.high[axis] = box_.low[axis];
                break;
            }
            if (from_high[axis] == least) {
                obstacle.box.low[axis] = box_.high[axis];
                break;
            }
        }
        return {};
    }

    void resolve_overlaps() {
        Fixed rise;
        for (Obstacle& obstacle : obstacles_) {
            if (!obstacle.box.overlaps(box_)) continue;
            if (obstacle.role == Role::bearer) rise = std::max(rise, obstacle.box.high.z - box_.low.z);
            if (obstacle.role == Role::footing) rise = std::max(rise, resolve_overlap(obstacle));
        }
        if (rise.raw <= 0) return;
        const Fixed floor = box_.low.z + rise;
        lift(headroom(box_, rise));
        // Under a ceiling it goes on standing on what has risen into it.
        for (Obstacle& obstacle : obstacles_) {
            const bool bears = obstacle.role == Role::bearer || obstacle.role == Role::footing;
            if (bears && obstacle.box.high.z <= floor && obstacle.box.overlaps(box_)) obstacle.box.high.z = box_.low.z;
        }
    }

    bool has_tread(const Aabb& stepped, int axis, int sign) const {
        const Aabb ahead = stepped.moved(Vec3::along(axis, tread * sign));
        const Aabb above = ahead.between(std::min(ahead.low.z + tread_rise_max, ahead.high.z), ahead.high.z);
        return above.size().z.raw == 0 || std::ranges::none_of(obstacles_, [&](const Obstacle& each) {
                   return each.occupant == struck_->occupant && is_in(each, above);
               });
    }

    /// Goes a short way, and up whatever it can climb there. It stays where it is, and is false, if that is blocked.
    bool stride(int axis, Fixed distance) {
        Vec3 way = Vec3::along(axis, distance);
        const Aabb after = box_.moved(way);
        Aabb entered = after;
        if (distance.raw > 0) {
            entered.low[axis] = box_.high[axis];
        } else {
            entered.high[axis] = box_.low[axis];
        }
        Fixed top = ground_->highest_top(entered).value_or(Fixed{});
        struck_ = nullptr;
        for (const Obstacle& obstacle : obstacles_) {
            if (!is_in(obstacle, entered) || (obstacle.role == Role::footing && obstacle.box.high.z <= top)) continue;
            struck_ = &obstacle;
            if (obstacle.role != Role::footing) return false;
            top = obstacle.box.high.z;
        }
        if (!ground_->is_within_walls(after)) return false;

        way.z = std::max(Fixed{}, top - box_.low.z);
        if (way.z.raw > 0) {
            const Fixed step = was_supported_ ? options_->step_height : Fixed{};
            if (way.z > std::max(abs(distance), step) || headroom(after, way.z) < way.z) return false;
            if (obstacle_in(box_.moved(way)) != nullptr) return false;
            if (struck_ != nullptr && !has_tread(box_.moved(way), axis, distance.raw < 0 ? -1 : 1)) return false;
        }
        box_ = box_.moved(way);
        return true;
    }

    void go_level(int axis, Fixed travel) {
        const int sign = travel.raw < 0 ? -1 : 1;
        for (Fixed left = abs(travel); left.raw > 0; left -= stride_max) {
            if (!stride(axis, std::min(left, stride_max) * sign)) {
                close_in(axis, sign, std::min(left, stride_max));
                return;
            }
        }
    }

    /// Closes by halves on whatever is less than `gap` away, and stops against it.
    void close_in(int axis, int sign, Fixed gap) {
        const Obstacle* struck = struck_;
        while (gap > smallest_step) {
            const Fixed half = gap / 2;
            if (stride(axis, half * sign)) {
                gap -= half;
            } else {
                gap = half;
                struck = struck_;
            }
        }
        block(axis, struck);
    }

    void go_up(Fixed rise) {
        Fixed room = headroom(box_, rise);
        const Obstacle* struck = nullptr;
        while (room.raw > 0) {
            const Obstacle* above = obstacle_in(box_.between(box_.high.z, box_.high.z + room));
            if (above == nullptr) break;
            struck = above;
            room = above->box.low.z - box_.high.z;
        }
        lift(room);
        if (room < rise) block(2, struck);
    }

    /// The highest thing to stand on that is no further than `depth` below the box.
    std::optional<Floor> floor_within(Fixed depth) const {
        const Fixed feet = box_.low.z;
        std::optional<Fixed> height = ground_->highest_top(box_.between(feet - depth - smallest_step, feet));
        const Obstacle* below = nullptr;
        for (const Obstacle& obstacle : obstacles_) {
            const Fixed top = obstacle.box.high.z;
            if (top > feet || height >= top || obstacle.box.common_area(box_) == 0) continue;
            height = top;
            below = &obstacle;
        }
        if (!height || *height < feet - depth) return std::nullopt;
        return Floor{*height, below};
    }

    /// Falls by `drop`, or by up to `cling` if it can land within that.
    void go_down(Fixed drop, Fixed cling) {
        const std::optional<Floor> floor = floor_within(std::max(drop, cling));
        lift(floor ? std::min(floor->height - box_.low.z, Fixed{}) : -drop);
        result_.is_supported = floor.has_value();
        if (floor) block(2, floor->obstacle);
    }

    const Ground* ground_;
    const SweepOptions* options_;
    std::vector<Obstacle> obstacles_;
    Aabb box_;
    bool was_supported_ = false;
    /// The obstacle that blocked the last stride, if one did.
    const Obstacle* struck_ = nullptr;
    Sweep result_;
};

}  // namespace

Vec3 Sweep::slide(Vec3 velocity) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (contacts[axis].is_blocked) velocity[axis] = {};
    }
    return velocity;
}

Aabb sweep_reach(const Aabb& box, Vec3 travel, const SweepOptions& options) {
    // Each stride may climb a step, and the end may cling to what lies below.
    const Fixed gone = abs(travel.x) + abs(travel.y);
    const std::int64_t strides = std::int64_t{gone.raw} / stride_max.raw + 2;
    const std::int64_t climb = strides * std::max(options.step_height, stride_max).raw;
    const Fixed up = Fixed::from_raw(std::min<std::int64_t>(climb, height_max.raw)) + overlap_max;
    const Fixed down = gone + options.step_down.value_or(options.step_height) + smallest_step;
    const auto onwards = [](Fixed part) { return part.raw == 0 ? part : part.raw < 0 ? -tread : tread; };
    const Vec3 ahead{onwards(travel.x), onwards(travel.y), {}};
    const Aabb way = box.joined(box.moved(travel + ahead));
    return way.between(way.low.z - down, way.high.z + up);
}

void add_obstacles(const Materials& materials, const Occupant& occupant, const Aabb& region,
                   std::vector<Obstacle>& obstacles) {
    if (!occupant.is_solid || !occupant.bounds.overlaps(region)) return;
    if (!occupant.shape) {
        obstacles.push_back({occupant.bounds, occupant.id, occupant.velocity.z});
        return;
    }
    const VoxelShape& shape = *occupant.shape;
    const Aabb part{occupant.bounds.nearest_to(region.low), occupant.bounds.nearest_to(region.high)};
    Box cells;
    Box::of_size({2, 2, 2}).for_each([&](Int3 corner) {
        const Vec3 point =
            part.low + Vec3{part.size().x * corner.x, part.size().y * corner.y, part.size().z * corner.z};
        const Int3 cell = (occupant.pose.local(point) / shape.cell_side).cell();
        cells = cells.joined({cell, cell});
    });
    cells.grown(1).clipped(shape.cells).for_each([&](Int3 cell) {
        if (!materials.is_solid(shape.at(cell).material)) return;
        const Aabb unit = Aabb::of_voxel(cell);
        const Aabb box = occupant.pose.bounds_of({unit.low * shape.cell_side, unit.high * shape.cell_side});
        if (box.overlaps(region)) obstacles.push_back({box, occupant.id, occupant.velocity_at(box.middle()).z});
    });
}

Sweep sweep(const Ground& ground, const Aabb& box, Vec3 travel, const SweepOptions& options,
            std::vector<Obstacle> obstacles) {
    return Sweeper(ground, box, options, std::move(obstacles)).run(travel);
}

}  // namespace retick::space
