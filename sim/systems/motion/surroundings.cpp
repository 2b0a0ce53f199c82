#include "sim/systems/motion/surroundings.hpp"

#include <algorithm>

namespace retick::motion {

Surroundings::Surroundings(const View& view)
    : materials_(&view.shared<Materials>()),
      ground_(view),
      others_(space::Occupants::obstacles_to(view, entities)),
      speed_unit_(view.world().voxel * ticks_per_second) {}

std::vector<space::Obstacle> Surroundings::obstacles_in(const Aabb& region) const {
    std::vector<space::Obstacle> obstacles;
    if (!others_.has_solids()) return obstacles;
    for (const space::Occupant* occupant : others_.in(region))
        space::add_obstacles(*materials_, *occupant, region, obstacles);
    return obstacles;
}

Vec3 Surroundings::velocity_of(const space::Occupant& occupant, Vec3 point) const {
    Vec3 velocity =
        occupant.velocity + cross(occupant.spin, occupant.bounds.nearest_to(point) - occupant.bounds.middle());
    for (int axis = 0; axis < 3; ++axis)
        velocity[axis] = std::clamp<Decimal>(Decimal::of(velocity[axis]) * speed_unit_, -speed_max, speed_max).fixed();
    return velocity;
}

Vec3 Surroundings::floor_velocity(const Aabb& box) const {
    const Aabb underfoot = box.between(box.low.z - smallest_step, box.low.z);
    const std::vector<space::Obstacle> obstacles = obstacles_in(underfoot);
    if (obstacles.empty() || ground_.overlaps(underfoot)) return {};
    return velocity_of(*find(obstacles.front().occupant), underfoot.middle());
}

}  // namespace retick::motion
