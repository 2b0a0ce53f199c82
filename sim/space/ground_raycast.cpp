#include <algorithm>
#include <vector>

#include "sim/engine/math/one.hpp"
#include "sim/space/ground.hpp"

namespace retick::space {
namespace {

/// A point within a voxel, from its low corner.
Vec3 place_in_voxel(Vec3 point, Int3 voxel) {
    return Aabb::of_voxel({}).nearest_to(point - Vec3::corner_of(voxel));
}

Fixed height_over_slope(terrain::Ramp shape, Vec3 place) {
    return place.z - terrain::ramp_height(shape, place.x, place.y);
}

/// Where something that changes evenly from one point to another is zero.
Vec3 zero_between(Vec3 from, Vec3 to, Fixed at_from, Fixed at_to) {
    return from + (to - from) * (at_from / (at_from - at_to));
}

/// The two diagonals cut a top into four triangles, each of which is flat whichever way the top folds.
Vec3 slope_normal(terrain::Ramp shape, Vec3 place) {
    const Fixed half = one / 2;
    const Fixed east = place.x - half;
    const Fixed north = place.y - half;
    const auto height = [&](Fixed x, Fixed y) { return terrain::ramp_height(shape, x, y); };
    if (abs(east) > abs(north)) {
        const Fixed edge = east.raw > 0 ? one : Fixed{};
        const Fixed outwards = (height(edge, half) - height(half, half)) * 2;
        return normalised({east.raw > 0 ? -outwards : outwards, height(edge, {}) - height(edge, one), one});
    }
    const Fixed edge = north.raw > 0 ? one : Fixed{};
    const Fixed outwards = (height(half, edge) - height(half, half)) * 2;
    return normalised({height({}, edge) - height(one, edge), north.raw > 0 ? -outwards : outwards, one});
}

/// Where the way between two places in a ramp's voxel, of which the first is above its slope, goes under it.
std::optional<Vec3> meet_slope(terrain::Ramp shape, Vec3 from, Vec3 to) {
    std::vector<Vec3> stops{to};
    const auto stop_at_diagonal = [&](Fixed at_from, Fixed at_to) {
        if ((at_from.raw < 0) != (at_to.raw < 0)) stops.push_back(zero_between(from, to, at_from, at_to));
    };
    stop_at_diagonal(from.x - from.y, to.x - to.y);
    stop_at_diagonal(from.x + from.y - one, to.x + to.y - one);
    std::ranges::stable_sort(stops, {}, [&](Vec3 stop) { return wide_dot(stop - from, stop - from); });
    for (const Vec3 stop : stops) {
        const Fixed height = height_over_slope(shape, stop);
        if (height.raw < 0) return zero_between(from, stop, height_over_slope(shape, from), height);
        from = stop;
    }
    return std::nullopt;
}

}  // namespace

std::optional<GroundHit> Ground::raycast(const Ray& ray, VoxelFilter which) const {
    constexpr Int3 up{0, 0, 1};
    std::optional<GroundHit> hit;
    walk_cells(ray, {bounds_.low - up, bounds_.high}, [&](Int3 voxel, const Crossing& crossing) {
        if (voxel.z < 0 ? crossing.normal != up : !holds(voxel, which)) return false;
        const terrain::Ramp shape = ramp_.at(voxel);
        const Vec3 entry = place_in_voxel(crossing.point, voxel);
        if (shape == terrain::cube || height_over_slope(shape, entry).raw < 0) {
            hit = {voxel, crossing.normal, crossing.point, Vec3::corner_of(crossing.normal), {}};
            return true;
        }
        const Vec3 exit = entry_into(Aabb::of_voxel(voxel), {ray.to, ray.from}).value_or(crossing).point;
        if (const std::optional<Vec3> met = meet_slope(shape, entry, place_in_voxel(exit, voxel)))
            hit = {voxel, up, Vec3::corner_of(voxel) + *met, slope_normal(shape, *met), {}};
        return hit.has_value();
    });
    if (hit) hit->distance = length(hit->point - ray.from);
    return hit;
}

}  // namespace retick::space
