#include "sim/systems/water/fields.hpp"

#include "sim/engine/state/draft.hpp"

namespace retick::water {

int Pools::layer_of(Int3 voxel) const {
    int layer = 0;
    while (ceiling_.at(voxel.x, voxel.y, layer) <= voxel.z && ceiling_.at(voxel.x, voxel.y, layer + 1) != 0) ++layer;
    return layer;
}

std::int32_t Pools::depth_in(Int3 voxel) const {
    if (voxel.z < 0 || voxel.z >= sky) return 0;
    return at(voxel.x, voxel.y, layer_of(voxel)).between(voxel.z * voxel_units, (voxel.z + 1) * voxel_units);
}

Pool Pools::top(int x, int y) const {
    for (int layer = layer_of({x, y, sky}); layer >= 0; --layer) {
        if (const Pool pool = at(x, y, layer); pool.depth() > 0) return pool;
    }
    return {};
}

bool Pools::is_in_tile_of(int x, int y) const {
    for (int layer = 0; volume_.layout().contains({x, y, layer}); ++layer) {
        const ChunkId chunk = volume_.layout().tile_of(x, y, layer);
        if (!holds_any(ceiling_, chunk)) break;
        if (holds_any(volume_, chunk)) return true;
    }
    return false;
}

Vec3 Currents::velocity(Int3 voxel) const {
    if (pools_.depth_in(voxel) == 0) return {};
    const Int3 span{voxel.x, voxel.y, pools_.layer_of(voxel)};
    return {along(span, {1, 0, 0}), along(span, {0, 1, 0}), {}};
}

Fixed Currents::along(Int3 span, Int3 axis) const {
    const Pool pool = pools_.at(span.x, span.y, span.z);
    std::int64_t both_sides = 0;
    // A pool that has all but emptied would seem to outrun its own faces.
    std::int64_t limit = Fixed::unit;
    for (const int side : {-1, 1}) {
        const Int3 next = span + axis * side;
        const Int3 face = lowest(span, next);
        for (int layer = 0; ceiling_.at(next.x, next.y, layer) != 0; ++layer) {
            const int sill = std::max(floor_.at(span.x, span.y, span.z), floor_.at(next.x, next.y, layer));
            const int lintel = std::min(ceiling_.at(span.x, span.y, span.z), ceiling_.at(next.x, next.y, layer));
            // What comes over a ledge flies past.
            if (sill >= lintel || pool.surface + step_max < sill * voxel_units) continue;
            both_sides += (axis.x != 0 ? flow_x_ : flow_y_).at(face.x, face.y, span.z + layer);
            const std::int32_t velocity = (axis.x != 0 ? velocity_x_ : velocity_y_).at(face.x, face.y, span.z + layer);
            limit = std::max<std::int64_t>(limit, std::abs(velocity) >> (velocity_bits - Fixed::fraction_bits));
        }
    }
    const std::int64_t depth = std::max(pools_.held(span.x, span.y, span.z), 1);
    return Fixed::from_raw(std::clamp(divide_rounded(both_sides * Fixed::unit, 2 * depth), -limit, limit));
}

}  // namespace retick::water
