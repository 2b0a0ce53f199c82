#include "harness/viewer/picking.hpp"

#include <algorithm>

#include "sim/space/ground.hpp"
#include "sim/space/occupants.hpp"

namespace retick::viewer {
namespace {

/// The part of a line of sight that is near enough to the world to meet anything, and so fits fixed point.
std::optional<space::Ray> part_near(const Box& world, const Ray& ray) {
    // Things fly above the world, too.
    constexpr double margin_voxels = 256;
    const double reach = length(Point::of(world.size())) / 2 + margin_voxels;
    const Point direction = ray.direction / length(ray.direction);
    const Point to_middle = Point::middle_of(world) - ray.origin;
    const double nearest = dot(to_middle, direction);
    if (nearest < -reach || length(to_middle - direction * nearest) > reach) return std::nullopt;
    const auto at = [&](double distance) {
        const Point raw = (ray.origin + direction * distance) * double{Fixed::unit};
        return Vec3{Fixed::from_raw(std::llround(raw.x)), Fixed::from_raw(std::llround(raw.y)),
                    Fixed::from_raw(std::llround(raw.z))};
    };
    return space::Ray{at(std::max(0.0, nearest - reach)), at(nearest + reach)};
}

/// The face of a voxel that looks most nearly that way; its top for no direction.
Int3 nearest_face(Vec3 normal) {
    const Fixed most = std::max({abs(normal.x), abs(normal.y), abs(normal.z)});
    const auto sign = [](Fixed part) { return part.raw < 0 ? -1 : 1; };
    if (abs(normal.z) == most) return {0, 0, sign(normal.z)};
    return abs(normal.x) == most ? Int3{sign(normal.x), 0, 0} : Int3{0, sign(normal.y), 0};
}

}  // namespace

Picker::Picker(const View& view) : view_(view) {
    const space::Occupants occupants(view);
    for (const space::Occupant* each : occupants.all()) targets_.push_back({*each, occupants.noun_of(each->id)});
}

std::optional<Hit> Picker::pick(const Ray& ray, std::span<const std::string> nouns) const {
    const Box world = view_.world().bounds();
    const std::optional<space::Ray> part = part_near(world, ray);
    if (!part) return std::nullopt;
    std::optional<Hit> first;
    std::optional<Fixed> least;
    if (const auto ground = space::Ground(view_).raycast(*part, space::VoxelFilter::filled)) {
        const bool is_floor = ground->voxel.z < 0;
        first = is_floor ? Hit{{ground->voxel.x, ground->voxel.y, 0}} : Hit{ground->voxel, ground->face};
        least = ground->distance;
    }
    for (const auto& [occupant, noun] : targets_) {
        if (!nouns.empty() && std::ranges::count(nouns, noun) == 0) continue;
        const std::optional<space::OccupantHit> hit = occupant.hit_by(*part);
        if (!hit || (least && hit->distance > *least)) continue;
        constexpr double just_inside = 0.01;
        const Point inside = point_of(hit->point) - point_of(hit->normal) * just_inside;
        first = Hit{voxel_in(world, inside), nearest_face(hit->normal), occupant.id};
        least = hit->distance;
    }
    return first;
}

std::optional<Int3> Picker::middle_of(space::OccupantId id) const {
    const auto found = std::ranges::find(targets_, id, [](const Target& target) { return target.occupant.id; });
    if (found == targets_.end()) return std::nullopt;
    return voxel_in(view_.world().bounds(), point_of(found->occupant.bounds.middle()));
}

}  // namespace retick::viewer
