#include "sim/space/cover.hpp"

#include "sim/space/airflow.hpp"

namespace retick::space {

Fixed exposure_to(const Ground& ground, Vec3 blast, const Aabb& bounds, const std::function<bool(Int3)>& breaks,
                  const Shields& shields) {
    constexpr int shield_mass_ratio = 8;
    const Box beside = Box{blast.cell(), blast.cell()}.grown(1);
    const auto covers = [&](Int3 voxel, const Crossing& /*crossing*/) {
        // A ray that only grazes a ramp gets past it.
        const Vec3 upper_half = Vec3::centre_of(voxel) + Vec3::along(2, Fixed::ratio(1, 4));
        return !beside.contains(voxel) && ground.contains(upper_half) && !(breaks && breaks(voxel));
    };
    const Occupants::Filter is_shield = [&](const Occupant& thing) {
        return is_barrier(thing) && (thing.mass_g == 0 || thing.mass_g / shield_mass_ratio >= shields.mass_g) &&
               !thing.contains(blast);
    };
    const auto is_open = [&](Vec3 point) {
        if (walk_cells({blast, point}, ground.bounds(), covers)) return 0;
        return shields.things != nullptr && shields.things->raycast({blast, point}, is_shield) ? 0 : 1;
    };
    constexpr int rays = 9;
    int open = is_open(bounds.middle());
    const Vec3 third = bounds.size() / 3;
    Box::of_size({2, 2, 2}).for_each([&](Int3 corner) {
        const Int3 sign = corner * 2 - Int3{1, 1, 1};
        open += is_open(bounds.middle() + Vec3{third.x * sign.x, third.y * sign.y, third.z * sign.z});
    });
    return Fixed::ratio(open, rays);
}

}  // namespace retick::space
