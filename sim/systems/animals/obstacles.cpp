#include "sim/systems/animals/obstacles.hpp"

namespace retick::animals {

Obstacles::Obstacles(const space::Ground& ground, const Materials& materials, const space::Occupants& things,
                     const Box& voxels)
    : ground_(ground), materials_(materials) {
    if (things.has_solids()) things_ = things.in(space::Aabb::of(voxels));
}

const space::Occupant* Obstacles::thing_in(Int3 voxel) const {
    const Vec3 middle = Vec3::centre_of(voxel);
    for (const space::Occupant* thing : things_) {
        if (!thing->is_solid || !thing->bounds.contains(middle)) continue;
        if (!thing->shape) return thing;
        const Int3 cell = (thing->pose.local(middle) / thing->shape->cell_side).cell();
        if (thing->shape->cells.contains(cell) && materials_.is_solid(thing->shape->at(cell).material)) return thing;
    }
    return nullptr;
}

bool Obstacles::is_clear(Int3 from, int top) const {
    for (; from.z < top; ++from.z) {
        if (blocks(from)) return false;
    }
    return true;
}

}  // namespace retick::animals
