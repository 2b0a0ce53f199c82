#include "harness/viewer/picking.hpp"

#include <algorithm>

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
    const auto at = [&](double distance) { return vec3_of(ray.origin + direction * distance); };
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

std::optional<Hit> Picker::pick(const Ray& ray, std::span<const std::string> nouns, space::OccupantId ignored) const {
    const Box world = view_.world().bounds();
    const std::optional<space::Ray> part = part_near(world, ray);
    if (!part) return std::nullopt;
    std::optional<Hit> first;
    std::optional<Fixed> least;
    if (const auto ground = first_ground(*part)) {
        const bool is_floor = ground->voxel.z < 0;
        first = is_floor ? Hit{{ground->voxel.x, ground->voxel.y, 0}} : Hit{ground->voxel, ground->face};
        least = ground->distance;
    }
    for (const auto& [occupant, noun] : targets_) {
        if (occupant.id == ignored || (!nouns.empty() && std::ranges::count(nouns, noun) == 0)) continue;
        const std::optional<space::OccupantHit> hit = occupant.hit_by(*part);
        if (!hit || (least && hit->distance > *least)) continue;
        constexpr double just_inside = 0.01;
        const Point inside = point_of(hit->point) - point_of(hit->normal) * just_inside;
        first = Hit{voxel_in(world, inside), nearest_face(hit->normal), occupant.id};
        least = hit->distance;
    }
    return first;
}

std::optional<space::GroundHit> Picker::first_ground(const space::Ray& ray) const {
    const space::Ground ground(view_);
    std::optional<space::GroundHit> hit = ground.raycast(ray, space::VoxelFilter::filled);
    if (frozen_.empty()) return hit;
    if (hit && hit->voxel.z >= 0) hit.reset();
    space::walk_cells(ray, ground.bounds(), [&](Int3 voxel, const space::Crossing& crossing) {
        const auto block = frozen_.find(block_of(voxel));
        if (block != frozen_.end() ? !block->second[index_in_block(voxel)] : ground.material(voxel) == air)
            return false;
        hit = {voxel, crossing.normal, crossing.point, Vec3::of(crossing.normal), length(crossing.point - ray.from)};
        return true;
    });
    return hit;
}

void Picker::freeze_terrain(const Box& box) {
    const space::Ground ground(view_);
    const Box inside = box.clipped(ground.bounds());
    if (inside.empty()) return;
    Box{block_of(inside.low), block_of(inside.high)}.for_each([&](Int3 place) {
        if (frozen_.contains(place)) return;
        Block& block = frozen_[place];
        const Int3 low = place * block_side;
        Box{low, low + Int3{block_side - 1, block_side - 1, block_side - 1}}.for_each(
            [&](Int3 voxel) { block[index_in_block(voxel)] = ground.material(voxel) != air; });
    });
}

const space::Occupant* Picker::find(space::OccupantId id) const {
    const auto found = std::ranges::find(targets_, id, [](const Target& target) { return target.occupant.id; });
    return found != targets_.end() ? &found->occupant : nullptr;
}

std::optional<Int3> Picker::middle_of(space::OccupantId id) const {
    const space::Occupant* occupant = find(id);
    if (occupant == nullptr) return std::nullopt;
    return voxel_in(view_.world().bounds(), point_of(occupant->bounds.middle()));
}

std::vector<const space::Occupant*> Picker::solids_in(const Box& box) const {
    std::vector<const space::Occupant*> found;
    for (const Target& target : targets_) {
        if (target.occupant.is_solid && target.occupant.bounds.overlaps(space::Aabb::of(box)))
            found.push_back(&target.occupant);
    }
    return found;
}

std::vector<const space::Occupant*> Picker::players() const {
    std::vector<const space::Occupant*> found;
    for (const Target& target : targets_) {
        if (target.occupant.is_player) found.push_back(&target.occupant);
    }
    return found;
}

}  // namespace retick::viewer
