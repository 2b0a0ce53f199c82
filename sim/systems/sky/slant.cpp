#include "sim/systems/sky/slant.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/systems/sky/stores.hpp"

namespace retick::sky {
namespace {

/// In voxels: nothing higher above a voxel than this casts a shadow in the rain.
constexpr int rain_shadow_height = 96;

}  // namespace

void follow_wind(Tick& tick, const Rules& rules) {
    const Weather now = tick.read(weather);
    if (!now.is_raining()) return;
    // Among roofs and trees the wind has about half of the speed that it has in the open.
    const Vec3 lean = now.wind / (rules.terminal_speed * 2);
    tick.write(slant).set(length(lean) > Fixed::whole(1) ? normalised(lean) : lean);
}

DrivenRain::DrivenRain(const View& view, const Rules& rules)
    : rules_(&rules),
      slant_(view.read(slant)),
      cover_(view),
      roof_(view.read(roof)),
      ground_(view.read(ground)),
      terrain_(view.read(terrain::material)) {}

/// Of a thing only the top is known, which is taken to be two voxels thick.
bool DrivenRain::stops_rain(Int3 voxel) const {
    const int below_roof = roof_.at(voxel.x, voxel.y) - voxel.z;
    return below_roof == 1 || below_roof == 2 || rules_->surfaces[terrain_.at(voxel)].shelters;
}

Fixed DrivenRain::wetness_of(Int3 voxel) const {
    if (slant_ == Vec3{}) return cover_.wetness_of(voxel);
    bool is_open = !cover_.is_sheltered(voxel);
    Fixed wet = cover_.wetness_of(voxel);
    if (is_open && wet.raw == 0) return wet;
    // A crown breaks the wind, so no rain is driven in under foliage.
    const int highest_solid = std::max(ground_.at(voxel.x, voxel.y), roof_.at(voxel.x, voxel.y));
    if (!is_open && cover_.height(voxel.x, voxel.y) > highest_solid) return wet;
    // Back along a drop's path, from the top of the voxel.
    Vec3 drop = Vec3::centre_of(voxel) - slant_ / 2;
    Int3 at = voxel;
    int top = cover_.height(at.x, at.y);
    for (++at.z; at.z <= voxel.z + rain_shadow_height; ++at.z, drop -= slant_) {
        if (drop.x.floor() != at.x || drop.y.floor() != at.y) {
            at = {drop.x.floor(), drop.y.floor(), at.z};
            if (std::max(std::abs(at.x - voxel.x), std::abs(at.y - voxel.y)) > reach) break;
            top = cover_.height(at.x, at.y);
        }
        if (at.z < top) {
            if (stops_rain(at)) return {};
        } else if (!is_open) {
            is_open = true;
            wet = cover_.wetness_of(at);
        }
    }
    return wet;
}

}  // namespace retick::sky
