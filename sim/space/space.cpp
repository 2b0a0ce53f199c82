#include "sim/space/space.hpp"

#include <utility>
#include <vector>

#include "sim/space/hand_overs.hpp"

namespace retick::space {

Space::Space(const View& view) : materials_(&view.shared<Materials>()), ground_(view), occupants_(view), media_(view) {}

Space::Space(Tick& tick) : Space(static_cast<const View&>(tick)) {
    tick_ = &tick;
}

Sweep Space::sweep(const Aabb& box, Vec3 travel, const SweepOptions& options) const {
    const Aabb reach = sweep_reach(box, travel, options);
    std::vector<Obstacle> obstacles;
    for (const Occupant* occupant : occupants_.in(reach)) {
        // What has the very same bounds is the box itself, even if the caller did not say so.
        if (occupant->id != options.self && occupant->bounds != box)
            add_obstacles(*materials_, *occupant, reach, obstacles);
    }
    return space::sweep(ground_, box, travel, options, std::move(obstacles));
}

std::optional<Hit> Space::raycast(const Ray& ray, const Occupants::Filter& filter) const {
    const std::optional<GroundHit> terrain = ground_.raycast(ray);
    const std::optional<OccupantHit> thing = occupants_.raycast(
        ray, filter ? filter : [](const Occupant& occupant) { return occupant.is_solid; });
    if (thing && (!terrain || thing->distance <= terrain->distance))
        return Hit{thing->point, thing->normal, thing->distance, thing->point.cell(), thing->occupant};
    if (!terrain) return std::nullopt;
    return Hit{terrain->point, terrain->normal, terrain->distance, terrain->voxel, nullptr};
}

bool Space::overlaps(const Aabb& box, OccupantId self) const {
    std::vector<Obstacle> obstacles;
    for (const Occupant* occupant : occupants_.in(box)) {
        if (occupant->id != self) add_obstacles(*materials_, *occupant, box, obstacles);
    }
    return !obstacles.empty() || ground_.overlaps(box);
}

Tick& Space::turn() const {
    RETICK_ASSERT(tick_ != nullptr, "this Space was made from a View; make it from the Tick to send requests");
    return *tick_;
}

void Space::push(OccupantId target, Vec3 newton_seconds) const {
    const Occupant* occupant = occupants_.find(target);
    turn().send(Impulse{target, occupant != nullptr ? occupant->bounds.middle() : Vec3{}, newton_seconds});
}

void Space::blast(Vec3 at, Fixed radius, Decimal newton_seconds) const {
    turn().send(Blast{at, radius, newton_seconds});
}

void Space::heat(const Box& place, Fixed amount) const {
    turn().send(Heat{place, amount});
}

void Space::wet(const Box& place, Fixed amount) const {
    turn().send(Wet{place, amount});
}

void Space::fill(const Box& place, terrain::Voxel voxel) const {
    turn().send(
        terrain::Edit{voxel.material == air ? terrain::Cause::impact : terrain::Cause::settle, {{place, voxel}}});
}

void Space::loosen(std::vector<Int3> voxels) const {
    turn().send(terrain::Loosen{std::move(voxels)});
}

}  // namespace retick::space
