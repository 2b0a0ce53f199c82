#pragma once

#include <vector>

#include "sim/space/fluids.hpp"
#include "sim/space/occupants.hpp"
#include "sim/space/sweep.hpp"
#include "sim/systems/motion/crowd.hpp"

namespace retick::motion {

/// What water and wind do to an entity in one tick. Velocities are in m/s.
struct Wash {
    Vec3 gain;
    /// Of the water around it.
    Vec3 current;
    /// Both are as in `space::FluidForces`.
    Fixed immersion;
    Fixed lift;
};

/// All that entities meet but each other: the terrain, the water, the wind, and the things of other systems.
class Surroundings {
public:
    explicit Surroundings(const View& view);

    const Ground& ground() const { return ground_; }
    const space::Fluids& fluids() const { return fluids_; }
    /// Null if it has gone.
    const space::Occupant* find(space::OccupantId id) const { return others_.find(id); }
    /// Whether a thing gives way when it is pushed.
    bool yields(const space::Occupant& occupant) const {
        return occupant.mass_g > 0 && others_.can_be_pushed(occupant.id);
    }
    /// The solid parts of other systems' things that lie in a region.
    std::vector<space::Obstacle> obstacles_in(const Aabb& region) const;
    /// In m/s, as an entity's is: the velocity of the point of a thing that is nearest to `point`.
    Vec3 velocity_of(const space::Occupant& occupant, Vec3 point) const;
    /// From voxels a tick.
    Fixed metres_per_second(Fixed speed) const;
    bool has_solids() const { return others_.has_solids(); }
    Wash wash_on(const Mover& mover) const;
    /// In voxels a tick.
    Vec3 wind_at(Vec3 point) const { return fluids_.wind_at(point).fixed(); }

private:
    const Materials* materials_;
    Ground ground_;
    space::Occupants others_;
    space::Fluids fluids_;
    /// What a voxel a tick is in m/s.
    precise::Real speed_unit_;
};

}  // namespace retick::motion
