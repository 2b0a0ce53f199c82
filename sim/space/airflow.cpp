#include "sim/space/airflow.hpp"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <vector>

namespace retick::space {
namespace {

/// So many lines each way across a cell's face are tried for an opening.
constexpr int lines_across = 8;
constexpr Int3 skywards{0, 0, 1};

/// The first solid voxel after `from`, on the way along an axis up to `to`.
std::optional<Int3> first_solid(const Ground& ground, Int3 from, Int3 to) {
    const Int3 step = highest(lowest(to - from, {1, 1, 1}), {-1, -1, -1});
    while (from != to) {
        from = from + step;
        if (ground.is_solid(from)) return from;
    }
    return std::nullopt;
}

/// Whether air gets from each corner to the next, along an axis.
bool is_free(const Ground& ground, std::initializer_list<Int3> corners) {
    return std::ranges::adjacent_find(
               corners, [&](Int3 from, Int3 to) { return first_solid(ground, from, to).has_value(); }) == corners.end();
}

/// Whether air gets from one voxel to another at its height, with one bend.
bool has_level_way(const Ground& ground, Int3 from, Int3 to) {
    return is_free(ground, {from, {to.x, from.y, from.z}, to}) || is_free(ground, {from, {from.x, to.y, from.z}, to});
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

bool AirCells::is_clear(Int3 cell, Int3 step, const Barrier& is_barred) const {
    const Int3 first = middle_of(cell);
    const Int3 way = middle_of(cell + step) - first;
    const Int3 last = first + step * (way.x * step.x + way.y * step.y + way.z * step.z);
    const std::optional<Int3> wall = first_solid(ground_, first, last);
    if (!wall && !(is_barred && is_barred(first, last))) return true;
    if (ground_.is_solid(first) || ground_.is_solid(last)) return false;

    // A window or a hole in the roof seldom lies on the line between two middles.
    const auto is_way = [&](Int3 bend, Int3 aside) {
        const std::initializer_list<Int3> corners{first, first + bend, first + aside, last + aside, last + bend, last};
        if ((wall && !ground_.is_open(*wall + aside)) || !is_free(ground_, corners)) return false;
        // The crossing is the part that is most often barred.
        return !is_barred || (!is_barred(first + aside, last + aside) &&
                              std::ranges::adjacent_find(corners, std::cref(is_barred)) == corners.end());
    };
    const Int3 across{std::abs(step.z), std::abs(step.x), std::abs(step.y)};
    const Int3 other{across.z, across.x, across.y};
    const int stride = std::max(side_ / lines_across, 1);
    for (int a = -side_ / 2; a < side_ / 2; a += stride) {
        for (int b = -side_ / 2; b < side_ / 2; b += stride) {
            if (is_way(across * a, across * a + other * b)) return true;
        }
    }
    return false;
}

std::optional<AirCells::Flue> AirCells::flue_above(Int3 cell) const {
    const Int3 first = middle_of(cell);
    const std::optional<Int3> roof = first_solid(ground_, first, first + skywards * side_);
    if (!roof || ground_.is_solid(first)) return std::nullopt;
    const int stride = std::max(side_ / lines_across, 1);
    for (int y = -side_ / 2; y < side_ / 2; y += stride) {
        for (int x = -side_ / 2; x < side_ / 2; x += stride) {
            const Int3 foot = first + Int3{x, y, 0};
            if (!ground_.is_open(*roof + Int3{x, y, 0}) || !has_level_way(ground_, first, foot)) continue;
            if (const std::optional<Flue> flue = climb(cell, foot)) return flue;
        }
    }
    return std::nullopt;
}

std::optional<AirCells::Flue> AirCells::climb(Int3 cell, Int3 foot) const {
    // It ends at the latest above the world, where nothing is solid.
    for (Int3 head = foot;;) {
        cell = cell + skywards;
        const Int3 next{foot.x, foot.y, middle_of(cell).z};
        if (first_solid(ground_, head, next)) return std::nullopt;
        head = next;
        for (const Int3 aside : {Int3{}, Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
            const Int3 middle = middle_of(cell + aside);
            if (has_level_way(ground_, head, {middle.x, middle.y, head.z})) return Flue{foot, head, cell + aside};
        }
    }
}

Airflow::Airflow(const View& view, int side)
    : AirCells(view, side),
      things_(view, [](const OccupantKind& kind) { return kind.can_be_solid; }),
      has_solids_(things_.has_solids()) {}

bool Airflow::is_open(Int3 cell, Int3 step) const {
    if (!has_solids_) return is_clear(cell, step);
    const Vec3 start = Vec3::centre_of(middle_of(cell));
    const Box cells = Box{middle_of(cell), middle_of(cell)}.joined({middle_of(cell + step), middle_of(cell + step)});
    std::vector<const Occupant*> near = things_.in(Aabb::of(cells.grown(side() / 2)));
    std::erase_if(near, [&](const Occupant* thing) { return !is_barrier(*thing) || thing->contains(start); });
    if (near.empty()) return is_clear(cell, step);
    return is_clear(cell, step, [&](Int3 from, Int3 to) {
        const Ray ray{Vec3::centre_of(from), Vec3::centre_of(to)};
        return std::ranges::any_of(near, [&](const Occupant* thing) { return thing->hit_by(ray).has_value(); });
    });
}

bool Airflow::is_barred(Int3 from, Int3 to) const {
    if (!has_solids_) return false;
    const Ray ray{Vec3::centre_of(from), Vec3::centre_of(to)};
    const auto bars = [&](const Occupant& thing) { return is_barrier(thing) && !thing.contains(ray.from); };
    return things_.raycast(ray, bars).has_value();
}

Int3 Airflow::downstream(Int3 cell, Int3 step) const {
    if (is_open(cell, step)) return cell + step;
    if (step == skywards) {
        const std::optional<Flue> flue = flue_above(cell);
        return flue && !is_barred(flue->foot, flue->head) ? flue->outlet : cell;
    }
    return step.z == 0 && is_open(cell, skywards) ? cell + skywards : cell;
}

}  // namespace retick::space
