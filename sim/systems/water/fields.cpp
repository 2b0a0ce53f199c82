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
        if (holds_any(volume_, volume_.layout().tile_of(x, y, layer))) return true;
    }
    return false;
}

Vec3 Currents::velocity(Int3 voxel) const {
    if (pools_.depth_in(voxel) == 0) return {};
    const Int3 span{voxel.x, voxel.y, pools_.layer_of(voxel)};
    const std::int64_t depth = pools_.at(span.x, span.y, span.z).depth();
    const auto along = [&](Int3 axis) {
        const std::int64_t both_sides = flow_through(span, axis, -1) + flow_through(span, axis, 1);
        // A pool that has all but emptied would seem to outrun the rule, which moves water one column a tick.
        return Fixed::from_raw(
            std::clamp<std::int64_t>(divide_rounded(both_sides * Fixed::unit, 2 * depth), -Fixed::unit, Fixed::unit));
    };
    return {along({1, 0, 0}), along({0, 1, 0}), {}};
}

std::int64_t Currents::flow_through(Int3 span, Int3 axis, int side) const {
    const Int3 next = span + axis * side;
    const Int3 face = lowest(span, next);
    std::int64_t flow = 0;
    for (int layer = 0; layer < pools_.layers(); ++layer) {
        const int sill = std::max(floor_.at(span.x, span.y, span.z), floor_.at(next.x, next.y, layer));
        const int lintel = std::min(ceiling_.at(span.x, span.y, span.z), ceiling_.at(next.x, next.y, layer));
        if (sill < lintel) flow += (axis.x != 0 ? flow_x_ : flow_y_).at(face.x, face.y, span.z + layer);
    }
    return flow;
}

}  // namespace retick::water
