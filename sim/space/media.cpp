#include "sim/space/media.hpp"

namespace retick::space {
namespace {

template <class Part>
std::shared_ptr<const Part> part_of(const View& view) {
    const auto* provider = view.find_shared<MediumProvider<Part>>();
    return provider != nullptr ? provider->make(view) : std::make_shared<const Part>();
}

}  // namespace

Media::Media(const View& view)
    : water_(part_of<WaterMedium>(view)), air_(part_of<AirMedium>(view)), fire_(part_of<FireMedium>(view)) {}

Medium Media::at(Vec3 point) const {
    const Int3 voxel = point.cell();
    const Pool pool = water_->pool_at(voxel);
    const bool is_submerged = point.z.raw >= pool.bottom && point.z.raw < pool.surface;
    const bool is_sheltered = air_->is_sheltered(voxel);
    return {.water_share = water_->share_of(voxel),
            .water_depth = is_submerged ? Fixed{pool.surface} - point.z : Fixed{},
            .water_velocity = water_->velocity_at(voxel),
            .wind = is_submerged ? Vec3{} : air_->wind(),
            .rain = is_submerged || is_sheltered ? Fixed{} : air_->rain(),
            .light = is_sheltered ? Fixed{} : air_->sunlight(),
            .heat = fire_->heat_at(voxel),
            .smoke = fire_->smoke_at(voxel),
            .is_sheltered = is_sheltered};
}

}  // namespace retick::space
