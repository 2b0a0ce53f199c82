#include "sim/space/falling.hpp"

namespace retick::space {

Fixed gravity_per_tick(const World& world) {
    return world.voxels_per_tick(world.gravity / ticks_per_second);
}

bool fall(const Ground& ground, Vec3& position, Vec3& velocity, Fixed gravity) {
    velocity.z -= gravity;
    velocity = Aabb::around({}, Vec3::all(fall_speed_max)).nearest_to(velocity);
    if (position.z >= height_max) velocity.z = std::min(velocity.z, Fixed{});
    const FlightPlan<Fixed> plan{
        .strides = (std::max({abs(velocity.x), abs(velocity.y), abs(velocity.z)}) * 2).floor() + 1,
        .stride_max = Fixed::ratio(1, 2),
        .gap_max = Fixed::ratio(1, 128)};
    const bool has_landed = fly(
        position, velocity, plan,
        [&](int axis, Fixed step) { return ground.contains(position + Vec3::along(axis, step)); },
        [&](int axis, Fixed step, bool /*obstacle*/) {
            velocity[axis] = {};
            return axis == 2 && step.raw < 0;
        });
    if (has_landed) velocity = {};
    return has_landed;
}

}  // namespace retick::space
