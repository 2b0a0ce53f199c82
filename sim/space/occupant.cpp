#include "sim/space/occupant.hpp"

namespace retick::space {

bool Occupant::contains(Vec3 point) const {
    if (!bounds.contains(point)) return false;
    if (!shape) return true;
    const Int3 cell = (pose.local(point) / shape->cell_side).cell();
    return shape->cells.contains(cell) && shape->at(cell).material != air;
}

std::optional<OccupantHit> Occupant::hit_by(const Ray& ray) const {
    const std::optional<Crossing> entry = entry_into(bounds, ray);
    if (!entry) return std::nullopt;
    const auto hit_at = [&](Vec3 point, Vec3 normal) {
        return OccupantHit{this, point, normal, length(point - ray.from)};
    };
    if (!shape) return hit_at(entry->point, Vec3::corner_of(entry->normal));

    // Only the part within the bounds is taken into the shape's cells, where a long ray would overflow.
    const Vec3 exit = entry_into(bounds, {ray.to, ray.from}).value_or(*entry).point;
    const Ray within{pose.local(entry->point) / shape->cell_side, pose.local(exit) / shape->cell_side};
    std::optional<OccupantHit> hit;
    walk_cells(within, shape->cells, [&](Int3 cell, const Crossing& crossing) {
        if (shape->at(cell).material == air) return false;
        hit = crossing.normal == Int3{} ? hit_at(entry->point, Vec3::corner_of(entry->normal))
                                        : hit_at(pose.point(crossing.point * shape->cell_side),
                                                 pose.direction(Vec3::corner_of(crossing.normal)));
        return true;
    });
    return hit;
}

}  // namespace retick::space
