#include "sim/space/lee.hpp"

#include <algorithm>

#include "sim/space/airflow.hpp"

namespace retick::space {
namespace {

/// In metres: how far the lee of a wall reaches.
constexpr int lee_length = 3;
/// In voxels, whatever their size.
constexpr int lee_voxels_max = 128;
/// So many times as far, walls and a roof make a room.
constexpr int lees_in_a_room = 4;

int lee_voxels(const World& world) {
    return static_cast<int>(std::clamp<std::int64_t>((Decimal(lee_length) / world.voxel).scaled(1), 1, lee_voxels_max));
}

bool is_windbreak(const Occupant& thing) {
    constexpr std::int64_t mass_least_g = 200'000;
    return is_barrier(thing) && (thing.mass_g == 0 || thing.mass_g >= mass_least_g);
}

}  // namespace

Lee::Lee(const View& view, Vec3 wind)
    : ground_(view), material_(view.read(terrain::material)), is_calm_(wind == Vec3{}) {
    if (is_calm_) return;
    const Fixed lee = Fixed::whole(lee_voxels(view.world()));
    const Vec3 upwind = with_length(-wind, lee);
    to_crest_ = upwind + Vec3::along(2, lee / 4);
    to_wall_ = upwind * lees_in_a_room;
    to_roof_ = Vec3::along(2, lee * lees_in_a_room);
    solids_.emplace(view, [](const OccupantKind& kind) { return kind.can_be_solid; });
    if (!solids_->has_solids()) solids_.reset();
}

int Lee::reach(const World& world) {
    return lee_voxels(world) * lees_in_a_room;
}

bool Lee::is_indoors(Vec3 point) const {
    return !is_calm_ && has_roof(point) && (has_roof(point + to_wall_) || is_stopped(point, to_wall_));
}

bool Lee::contains(Vec3 point) const {
    return !is_calm_ && (is_stopped(point, to_crest_) || is_indoors(point));
}

bool Lee::has_roof(Vec3 point) const {
    const Ray ray{point, point + to_roof_};
    const int top = std::min(ray.to.z.floor(), ground_.bounds().high.z);
    // Far quicker than a ray. It begins a voxel up, to be clear of the ramp that the point may stand on.
    Int3 voxel = point.cell() + Int3{0, 0, 1};
    for (voxel.z = std::max(voxel.z, 0); voxel.z <= top && ground_.has_column(voxel); ++voxel.z) {
        if (ground_.is_solid(voxel)) return true;
        if (material_.uniform(material_.layout().leaf_of(voxel)) == air) voxel.z |= leaf_side - 1;
    }
    return meets_windbreak(ray);
}

bool Lee::is_stopped(Vec3 point, Vec3 way) const {
    return ground_.raycast({point, point + way}) || meets_windbreak({point, point + way});
}

bool Lee::meets_windbreak(const Ray& ray) const {
    const auto shelters = [&](const Occupant& thing) { return is_windbreak(thing) && !thing.contains(ray.from); };
    return solids_ && solids_->raycast(ray, shelters);
}

std::vector<Occupant> Lee::windbreaks() const {
    std::vector<Occupant> found;
    if (!solids_) return found;
    for (const Occupant* thing : solids_->all()) {
        if (is_windbreak(*thing)) found.push_back(*thing);
    }
    std::ranges::stable_sort(found, {}, &Occupant::id);
    return found;
}

}  // namespace retick::space
