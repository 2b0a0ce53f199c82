#pragma once

#include <cstdint>

#include "sim/systems/motion/surroundings.hpp"

namespace retick::motion {

/// The settings of `[motion]`, and the changes of velocity that follow from them.
class Forces {
public:
    explicit Forces(Setup& setup);

    /// Updates a mover's velocity and energy for one tick, and sets its `travel`.
    void accelerate(Tick& tick, const Surroundings& surroundings, Mover& mover) const;
    /// Takes the energy that a force costs for one tick. It takes none, and is false, if there is too little.
    bool pay(Entity& entity, std::int64_t force_mn) const;
    /// A velocity within a kind's limits.
    Vec3 limited(const Kind& kind, Vec3 velocity) const;
    /// A velocity within the limits of an entity that is thrown, which may go faster than it can by itself.
    Vec3 limited_throw(const Kind& kind, Vec3 velocity) const;
    /// How high a jump takes an entity, in voxels.
    Fixed jump_height(const Kind& kind) const;

private:
    Vec3 exert(Mover& mover) const;
    Vec3 slide_off(const Mover& mover, const Entity& support) const;
    Vec3 flow(const Ground& ground, const Mover& mover) const;
    Fixed swim(Mover& mover) const;
    /// What `velocity` becomes on the level, by friction or a slope. `carrier` is the velocity of what bears the mover.
    Vec3 on_the_level(const View& view, const Ground& ground, const Mover& mover, Vec3 velocity, Vec3 carrier,
                      Fixed rest_speed) const;
    Vec3 level_velocity(const View& view, const Ground& ground, Mover& mover, const Wash& wash, Vec3 carrier) const;
    Fixed upright_velocity(Mover& mover, const Wash& wash, Fixed velocity) const;
    void accelerate_gas(const View& view, const Surroundings& surroundings, Mover& mover) const;
    /// How far a tick takes what goes from one velocity to another, in voxels.
    Vec3 travel_between(Vec3 before, Vec3 after) const;
    Vec3 diffusion(const View& view, RowId id) const;

    // These three are the speed gained or lost in a tick, in m/s.
    Fixed gravity_;
    Fixed friction_;
    Fixed buoyancy_;
    Fixed fall_speed_;
    /// The furthest that a gas strays along an axis in a tick, in voxels.
    Fixed stray_;
    std::int64_t energy_per_newton_ = 0;
    std::int64_t voxel_nm_ = 0;
    bool is_single_axis_ = false;
};

}  // namespace retick::motion
