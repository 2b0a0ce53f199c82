#include "sim/space/airflow.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace retick::space {
namespace {

/// So many lines each way across a cell's face are tried for an opening.
constexpr int lines_across = 8;

/// The first solid voxel after `from`, on the way along an axis up to `to`.
std::optional<Int3> first_solid(const Ground& ground, Int3 from, Int3 to) {
    const Int3 step = highest(lowest(to - from, {1, 1, 1}), {-1, -1, -1});
    while (from != to) {
        from = from + step;
        if (ground.is_solid(from)) return from;
    }
    return std::nullopt;
}

/// Whether air gets from `first` to `last` by going aside along two axes, straight on, and back.
bool has_detour(const Ground& ground, Int3 first, Int3 last, Int3 bend, Int3 aside) {
    const std::array corners{first, first + bend, first + aside, last + aside, last + bend, last};
    return std::ranges::adjacent_find(
               corners, [&](Int3 from, Int3 to) { return first_solid(ground, from, to).has_value(); }) == corners.end();
}

}  // namespace

Int3 AirCells::middle_of(Int3 cell) const {
    const Int3 middle = cell * side_ + Int3{1, 1, 1} * (side_ / 2);
    return ground_.bounds().contains(cell * side_) ? lowest(middle, ground_.bounds().high) : middle;
}

std::optional<Int3> AirCells::cell_of(Int3 voxel) const {
    if (!ground_.bounds().contains(voxel)) return std::nullopt;
    Int3 cell{voxel.x / side_, voxel.y / side_, voxel.z / side_};
    const Int3 middle = middle_of(cell);
    // It walks to the middle, upright first. On an axis where it is stopped, it belongs to the cell behind it.
    for (int Int3::*const axis : {&Int3::z, &Int3::x, &Int3::y}) {
        const int way = middle.*axis > voxel.*axis ? 1 : -1;
        while (voxel.*axis != middle.*axis) {
            voxel.*axis += way;
            if (!ground_.is_solid(voxel)) continue;
            voxel.*axis -= way;
            cell.*axis -= way;
            break;
        }
    }
    return ground_.bounds().contains(cell * side_) ? std::optional(cell) : std::nullopt;
}

bool AirCells::is_clear(Int3 cell, Int3 step) const {
    const Int3 first = middle_of(cell);
    const Int3 way = middle_of(cell + step) - first;
    const Int3 last = first + step * (way.x * step.x + way.y * step.y + way.z * step.z);
    const std::optional<Int3> wall = first_solid(ground_, first, last);
    if (!wall) return true;
    if (ground_.is_solid(first) || ground_.is_solid(last)) return false;

    // A window or a hole in the roof seldom lies on the line between two middles.
    const Int3 across{std::abs(step.z), std::abs(step.x), std::abs(step.y)};
    const Int3 other{across.z, across.x, across.y};
    const int stride = std::max(side_ / lines_across, 1);
    for (int a = -side_ / 2; a < side_ / 2; a += stride) {
        for (int b = -side_ / 2; b < side_ / 2; b += stride) {
            const Int3 aside = across * a + other * b;
            if (ground_.is_open(*wall + aside) && has_detour(ground_, first, last, across * a, aside)) return true;
        }
    }
    return false;
}

Airflow::Airflow(const View& view, int side)
    : AirCells(view, side),
      things_(view, [](const OccupantKind& kind) { return kind.can_be_solid; }),
      has_solids_(things_.has_solids()) {}

bool Airflow::is_open(Int3 cell, Int3 step) const {
    if (!is_clear(cell, step)) return false;
    if (!has_solids_) return true;
    const Ray ray{Vec3::centre_of(middle_of(cell)), Vec3::centre_of(middle_of(cell + step))};
    return !things_.raycast(ray, [&](const Occupant& thing) { return is_barrier(thing) && !thing.contains(ray.from); });
}

Int3 Airflow::downstream(Int3 cell, Int3 step) const {
    constexpr Int3 upwards{0, 0, 1};
    if (is_open(cell, step)) return cell + step;
    return step.z == 0 && is_open(cell, upwards) ? cell + upwards : cell;
}

}  // namespace retick::space
