#include "sim/systems/motion/surroundings.hpp"

namespace retick::motion {

Surroundings::Surroundings(const View& view)
    : materials_(&view.shared<Materials>()),
      ground_(view),
      others_(space::Occupants::obstacles_to(view, entities)),
      fluids_(view),
      speed_unit_(precise::Real::of(view.world().voxel * ticks_per_second)) {}

std::vector<space::Obstacle> Surroundings::obstacles_in(const Aabb& region) const {
    std::vector<space::Obstacle> obstacles;
    if (!others_.has_solids()) return obstacles;
    for (const space::Occupant* occupant : others_.in(region))
        space::add_obstacles(*materials_, *occupant, region, obstacles);
    return obstacles;
}

Vec3 Surroundings::velocity_of(const space::Occupant& occupant, Vec3 point) const {
    const precise::Vector velocity = precise::Vector::of(occupant.velocity_at(point)) * speed_unit_;
    return within(velocity, precise::Real::whole(speed_max)).fixed();
}

Fixed Surroundings::metres_per_second(Fixed speed) const {
    return within(precise::Real::of(speed) * speed_unit_, precise::Real::whole(speed_max)).fixed();
}

Wash Surroundings::wash_on(const Mover& mover) const {
    const Kind& kind = *mover.kind;
    if (fluids_.is_calm() || kind.matter == Matter::gas) return {};
    const Vec3 velocity = (precise::Vector::of(mover.entity.velocity) / speed_unit_).fixed();
    const space::FluidForces forces = fluids_.on(mover.bounds(), velocity, kind.mass_g, kind.density);
    const auto in_metres = [&](const precise::Vector& part) {
        return within(part * speed_unit_, precise::Real::whole(speed_max)).fixed();
    };
    return {in_metres(forces.acceleration), in_metres(forces.current), forces.immersion.fixed(), forces.lift.fixed()};
}

}  // namespace retick::motion
