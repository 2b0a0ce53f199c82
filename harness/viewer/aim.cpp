#include "harness/viewer/aim.hpp"

#include <algorithm>
#include <cstdlib>

namespace retick::viewer {
namespace {

/// Tells where a box is clear of solid terrain and solid things.
class Clearance {
public:
    Clearance(const Picker& picker, const Box& region) : ground_(picker.view()), things_(picker.solids_in(region)) {}

    bool is_clear(const Box& box) {
        if (!ground_.bounds().contains(box) || (last_blocked_ && box.contains(*last_blocked_))) return false;
        for (int z = box.low.z; z <= box.high.z; ++z) {
            for (int y = box.low.y; y <= box.high.y; ++y) {
                for (int x = box.low.x; x <= box.high.x; ++x) {
                    if (!is_blocked({x, y, z})) continue;
                    last_blocked_ = Int3{x, y, z};
                    return false;
                }
            }
        }
        return true;
    }

private:
    bool is_blocked(Int3 voxel) const {
        const auto reaches_in = [voxel](const space::Occupant* thing) {
            if (!thing->bounds.overlaps(space::Aabb::of_voxel(voxel))) return false;
            // Not quite at its corners, as a body at rest sinks a little into what bears it.
            const auto near = [](int corner, int axis) { return Fixed::ratio((corner >> axis & 1) != 0 ? 9 : -9, 20); };
            for (int corner = 0; corner < 8; ++corner) {
                if (thing->contains(Vec3::centre_of(voxel) + Vec3{near(corner, 0), near(corner, 1), near(corner, 2)}))
                    return true;
            }
            return thing->contains(Vec3::centre_of(voxel));
        };
        return ground_.is_solid(voxel) || std::ranges::any_of(things_, reaches_in);
    }

    space::Ground ground_;
    std::vector<const space::Occupant*> things_;
    /// The next box is likely to hold it too.
    std::optional<Int3> last_blocked_;
};

/// The nearest place that is clear, and still over or beside what was clicked. Lifting is tried before sliding.
Reach with_room(const Picker& picker, const Box& wanted) {
    const int side = wanted.size().x;
    const int slide = side / 2 + 1;
    std::vector<Int3> shifts;
    Box{{-slide, -slide, 0}, {slide, slide, side + 1}}.for_each([&](Int3 shift) { shifts.push_back(shift); });
    std::ranges::stable_sort(shifts, {}, [](Int3 by) { return 3 * (std::abs(by.x) + std::abs(by.y)) + 2 * by.z; });
    Clearance clearance(picker, wanted.grown(side + 1));
    for (const Int3 shift : shifts) {
        const Box box{wanted.low + shift, wanted.high + shift};
        if (clearance.is_clear(box)) return {box};
    }
    return {wanted, false};
}

}  // namespace

Ray Aim::ray_through(Pixel pixel) const {
    Ray ray = camera.ray_through(pixel);
    if (!stance) return ray;
    const double behind = dot(stance->eye - ray.origin, ray.direction) / dot(ray.direction, ray.direction);
    ray.origin = ray.origin + ray.direction * std::max(behind, 0.0);
    return ray;
}

std::optional<Hit> Aim::hit_in(const Picker& seen, const Tool& tool, const Ray& ray) const {
    const std::optional<Hit> hit = seen.pick(ray, tool.on, stance ? stance->self : space::OccupantId{});
    if (!hit) return std::nullopt;
    const bool needs_occupant = tool.gesture == Tool::Gesture::carry || tool.uses("$id") || tool.uses("$kind");
    const bool is_too_far = stance && tool.gesture != Tool::Gesture::inspect &&
                            length(Point::centre_of(hit->voxel) - stance->eye) > stance->reach;
    return (needs_occupant && !hit->occupant) || is_too_far ? std::nullopt : hit;
}

std::optional<Hit> Aim::hit_at(const Tool& tool, Pixel pixel) const {
    std::optional<Hit> hit = hit_in(shown, tool, ray_through(pixel));
    const space::Occupant* now = hit && hit->occupant ? picker.find(*hit->occupant) : nullptr;
    if (now == nullptr) return hit;
    hit->voxel = carried(hit->voxel, *shown.find(*hit->occupant), *now);
    return hit;
}

std::optional<Hit> Aim::hit_near(const Tool& tool, Pixel pixel) const {
    constexpr int slack_pixels = 6;
    const std::optional<Hit> exact = hit_at(tool, pixel);
    if (exact && exact->occupant) return exact;
    std::optional<Hit> nearest = exact;
    double least = 2 * slack_pixels;
    for (int down = -slack_pixels; down <= slack_pixels; ++down) {
        for (int across = -slack_pixels; across <= slack_pixels; ++across) {
            const Pixel offset{1.0 * across, 1.0 * down};
            const std::optional<Hit> hit = offset.length() < least ? hit_at(tool, pixel + offset) : std::nullopt;
            if (!hit || !hit->occupant) continue;
            const space::Aabb& bounds = shown.find(*hit->occupant)->bounds;
            const double pixel_width = length(camera.step_for({1, 0}, point_of(bounds.middle())));
            if (length(point_of(bounds.size())) > 4 * slack_pixels * pixel_width) continue;
            nearest = hit;
            least = offset.length();
        }
    }
    return nearest;
}

Int3 Aim::carried(Int3 voxel, const space::Occupant& then, const space::Occupant& now) const {
    const Vec3 place = Vec3::centre_of(voxel);
    const Vec3 moved = now.shape ? now.pose.point(then.pose.local(place)) : place + now.bounds.low - then.bounds.low;
    return voxel_in(world().bounds(), point_of(moved));
}

Reach Aim::reach_of(const Tool& tool, Hit hit) const {
    const int side = side_of(tool);
    if (const space::Ground ground(picker.view()); tool.needs_room && !hit.occupant && !ground.is_solid(hit.voxel)) {
        // Grass bears nothing, so a click on it means the ground under it.
        hit = {ground.floor_below(hit.voxel) - Int3{0, 0, 1}, {0, 0, 1}};
    }
    Int3 low = hit.voxel - Int3{side / 2, side / 2, side / 2};
    if (tool.on_top) {
        for (const auto axis : {&Int3::x, &Int3::y, &Int3::z}) {
            if (hit.normal.*axis != 0) low.*axis = hit.voxel.*axis + (hit.normal.*axis > 0 ? 1 : -side);
        }
        low.z = std::max(low.z, 0);
    }
    const Box box{low, low + Int3{side - 1, side - 1, side - 1}};
    return tool.needs_room ? with_room(picker, box) : Reach{box};
}

}  // namespace retick::viewer
