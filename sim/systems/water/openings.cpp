#include "sim/systems/water/openings.hpp"

namespace retick::water {
namespace {

/// Water rises too slowly in a wider shaft for its inertia to matter.
constexpr int shaft_width_max = 64;

}  // namespace

[[gnu::flatten]] void Openings::measure(FaceBlock& block, int lane, FaceNotes& notes) const {
    const ListedFace& face = basin_->listed[notes.listed];
    if (face.is_ledge) block.throat[lane] = throat_of(face, notes.hole);
    if (!basin_->is_in_planes(face.id)) block.inertia[lane] = inertia_of(face, notes.shaft);
}

Openings::Side Openings::side_of(const ListedFace& face, bool is_far) const {
    const Int3 along{1 - face.axis, face.axis, 0};
    const Int3 near = basin_->column_at(face.column);
    return is_far ? Side{face.far, near + along, along, true} : Side{face.near, near, along * -1};
}

bool Openings::is_free(Int3 voxel) const {
    return terrain_.layout().contains({voxel.x, voxel.y, 0}) && !materials_->is_solid(terrain_.at(voxel)) &&
           moored_.at(voxel) == Held::no;
}

int Openings::free_run(Int3 from, Int3 way, int reach) const {
    int count = 0;
    while (count < reach && is_free(from + way * count)) ++count;
    return count;
}

int Openings::free_run(const Side& side, int z, int reach, FreeRun& known) const {
    if (known.is_far != side.is_far) known = {.is_far = side.is_far};
    if (known.count < reach && !known.ends) {
        const Int3 next = side.column + Int3{0, 0, z} + side.way * known.count;
        known.count = static_cast<std::int16_t>(known.count + free_run(next, side.way, reach - known.count));
        known.ends = known.count < reach;
    }
    return std::min<int>(known.count, reach);
}

/// Each face of a hole's rim gets a quarter of the way across, or half of it if a wall stands opposite. Whatever the
/// hole's shape, those add up to its area.
std::int32_t Openings::throat_of(const ListedFace& face, FreeRun& hole) const {
    const bool is_far_lower = basin_->arrays.bottom[face.far] < basin_->arrays.bottom[face.near];
    // A pit in the bed of a lake holds nothing back.
    if (!face.overhangs && basin_->level(is_far_lower ? face.far : face.near) + step_max >= face.sill) return wall;
    const std::int32_t depth =
        std::min(std::max(basin_->level(face.near), basin_->level(face.far)), face.lintel) - face.sill;
    const int reach = std::min(depth, face_depth_max) / (voxel_units / 4) + 1;
    const Side low = side_of(face, is_far_lower);
    const int width = free_run(low, face.sill / voxel_units - 1, reach, hole);
    if (width == reach) return wall;
    return width * voxel_units / (is_free(low.column + low.way * width + Int3{0, 0, face.sill / voxel_units}) ? 4 : 2);
}

/// The water above a flooded tunnel's mouth moves with it, as much more slowly as its shaft is wider.
std::int32_t Openings::inertia_of(const ListedFace& face, FreeRun& above_mouth) const {
    const auto is_full = [&](int span) { return basin_->level(span) + overfill_slack >= basin_->top(span); };
    if (is_full(face.near) == is_full(face.far)) return inertia_unit;
    const Side shaft = side_of(face, is_full(face.near));
    const Side tunnel = side_of(face, is_full(face.far));
    if (basin_->level(shaft.span) <= face.lintel || basin_->top(tunnel.span) != face.lintel) return inertia_unit;

    const std::int64_t height = basin_->level(shaft.span) - (face.sill + face.lintel) / 2;
    const std::int64_t area = height * ((face.lintel - face.sill) / voxel_units);
    const int reach = static_cast<int>(std::min<std::int64_t>(area / voxel_units + 1, shaft_width_max));
    const Int3 above{shaft.column.x, shaft.column.y, face.lintel / voxel_units};
    const int length = free_run(shaft, above.z, reach, above_mouth);
    if (length == reach) return inertia_unit;
    const auto width_at = [&](Int3 voxel) {
        const Int3 aside{face.axis, 1 - face.axis, 0};
        return free_run(voxel, aside, shaft_width_max) + free_run(voxel, aside * -1, shaft_width_max) - 1;
    };
    const int width = width_at(above);
    const int mouth = std::min(width, width_at({tunnel.column.x, tunnel.column.y, above.z - 1}));
    const std::int64_t added = area * mouth / (length * width) / (voxel_units / inertia_unit);
    return inertia_unit + static_cast<std::int32_t>(std::min<std::int64_t>(added, sky * inertia_unit));
}

}  // namespace retick::water
