#include "sim/space/ray.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>

namespace retick::space {
namespace {

struct RayAxis {
    Fixed Vec3::*part;
    std::int32_t Int3::*cell_part;
};
constexpr std::array<RayAxis, 3> ray_axes{{{&Vec3::x, &Int3::x}, {&Vec3::y, &Int3::y}, {&Vec3::z, &Int3::z}}};

/// How far along a ray, as an exact fraction of it, so that no rounding can pass a corner on the wrong side.
struct Progress {
    std::int64_t gone = 0;
    /// Positive.
    std::int64_t whole = 1;

    friend bool operator<(Progress a, Progress b) { return a.gone * b.whole < b.gone * a.whole; }
};

std::int64_t travel_along(const Ray& ray, RayAxis axis) {
    return std::int64_t{(ray.to.*axis.part).raw} - (ray.from.*axis.part).raw;
}

/// When a ray that moves along an axis meets a plane across it.
Progress progress_at(const Ray& ray, RayAxis axis, Fixed plane) {
    const std::int64_t travel = travel_along(ray, axis);
    const std::int64_t gap = std::int64_t{plane.raw} - (ray.from.*axis.part).raw;
    return {travel < 0 ? -gap : gap, std::abs(travel)};
}

/// Rounded towards the start, so that it never lies beyond a plane that the ray has yet to cross.
Vec3 point_at(const Ray& ray, Progress progress) {
    Vec3 point = ray.from;
    for (const RayAxis axis : ray_axes)
        point.*axis.part += Fixed::from_raw(travel_along(ray, axis) * progress.gone / progress.whole);
    return point;
}

Int3 normal_against(const Ray& ray, RayAxis axis) {
    Int3 normal;
    normal.*axis.cell_part = travel_along(ray, axis) > 0 ? -1 : 1;
    return normal;
}

}  // namespace

std::optional<Crossing> entry_into(const Aabb& box, const Ray& ray) {
    if (box.contains(ray.from)) return Crossing{ray.from, {}};
    Progress enters{-1, 1};
    Progress leaves{1, 1};
    Int3 normal;
    for (const RayAxis axis : ray_axes) {
        const std::int64_t travel = travel_along(ray, axis);
        const Fixed low = box.low.*axis.part;
        const Fixed high = box.high.*axis.part;
        if (travel == 0) {
            if (ray.from.*axis.part < low || ray.from.*axis.part >= high) return std::nullopt;
            continue;
        }
        leaves = std::min(leaves, progress_at(ray, axis, travel > 0 ? high : low));
        if (const Progress near = progress_at(ray, axis, travel > 0 ? low : high); enters < near) {
            enters = near;
            normal = normal_against(ray, axis);
        }
    }
    if (enters.gone < 0 || leaves < enters) return std::nullopt;
    return Crossing{point_at(ray, enters), normal};
}

bool walk_cells(const Ray& ray, const Box& bounds, const std::function<bool(Int3, const Crossing&)>& visit) {
    const std::optional<Crossing> entry = bounds.empty() ? std::nullopt : entry_into(Aabb::of(bounds), ray);
    if (!entry) return false;
    Crossing crossing = *entry;
    for (Int3 cell = highest(bounds.low, lowest(bounds.high, crossing.point.cell())); bounds.contains(cell);) {
        if (visit(cell, crossing)) return true;
        Progress soonest{2, 1};
        for (const RayAxis axis : ray_axes) {
            const std::int64_t travel = travel_along(ray, axis);
            if (cell.*axis.cell_part == (ray.to.*axis.part).floor() || travel == 0) continue;
            const Progress next = progress_at(ray, axis, Fixed::whole(cell.*axis.cell_part + (travel > 0 ? 1 : 0)));
            if (!(next < soonest)) continue;
            soonest = next;
            crossing.normal = normal_against(ray, axis);
        }
        if (Progress{1, 1} < soonest) return false;
        crossing.point = point_at(ray, soonest);
        cell = cell - crossing.normal;
    }
    return false;
}

}  // namespace retick::space
