#include "sim/space/airflow.hpp"

namespace retick::space {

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
    const Int3 last = middle_of(cell + step);
    Int3 voxel = middle_of(cell);
    const auto along = [step](Int3 way) { return way.x * step.x + way.y * step.y + way.z * step.z; };
    for (int left = along(last - voxel); left > 0; --left) {
        voxel = voxel + step;
        if (ground_.is_solid(voxel)) return false;
    }
    return true;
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
