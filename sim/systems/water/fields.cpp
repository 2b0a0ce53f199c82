#include "sim/systems/water/fields.hpp"

#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {

// Bodies, animals and clouds ask these thousands of times a tick, and each is a few look-ups that should be inlined.

[[gnu::flatten]] int Pools::layer_of(Int3 voxel) const {
    for (int layer = 0;; ++layer) {
        const int top = ceiling_.at(voxel.x, voxel.y, layer);
        if (top > voxel.z || top == sky || ceiling_.at(voxel.x, voxel.y, layer + 1) == 0) return layer;
    }
}

[[gnu::flatten]] std::int32_t Pools::depth_in(Int3 voxel) const {
    if (voxel.z < 0 || voxel.z >= sky) return 0;
    return at(voxel.x, voxel.y, layer_of(voxel)).between(voxel.z * voxel_units, (voxel.z + 1) * voxel_units);
}

[[gnu::flatten]] Pool Pools::top(int x, int y) const {
    for (int layer = layer_of({x, y, sky}); layer >= 0; --layer) {
        if (const Pool pool = at(x, y, layer); pool.depth() > 0) return pool;
    }
    return {};
}

bool Pools::is_in_tile_of(int x, int y) const {
    return holds_water(volume_, ceiling_, {x, y, 0});
}

[[gnu::flatten]] Vec3 Currents::velocity(Int3 voxel) const {
    if (voxel.z < 0 || voxel.z >= sky) return {};
    const Int3 span{voxel.x, voxel.y, pools_.layer_of(voxel)};
    if (pools_.at(span.x, span.y, span.z).between(voxel.z * voxel_units, (voxel.z + 1) * voxel_units) == 0) return {};
    return {along(span, {1, 0, 0}), along(span, {0, 1, 0}), {}};
}

Fixed Currents::along(Int3 span, Int3 axis) const {
    const Pool pool = pools_.at(span.x, span.y, span.z);
    const Span own{floor_.at(span.x, span.y, span.z), ceiling_.at(span.x, span.y, span.z)};
    const auto& flows = axis.x != 0 ? flow_x_ : flow_y_;
    const auto& velocities = axis.x != 0 ? velocity_x_ : velocity_y_;
    std::int64_t both_sides = 0;
    // A pool that has all but emptied would seem to outrun its own faces.
    std::int64_t limit = Fixed::unit;
    for (const int side : {-1, 1}) {
        const Int3 next = span + axis * side;
        const Int3 face = lowest(span, next);
        for (int layer = 0, top = 0; top < own.ceiling; ++layer) {
            top = ceiling_.at(next.x, next.y, layer);
            if (top == 0) break;
            const int sill = std::max(own.floor, floor_.at(next.x, next.y, layer));
            // What comes over a ledge flies past.
            if (sill >= std::min<int>(own.ceiling, top) || pool.surface + step_max < sill * voxel_units) continue;
            both_sides += flows.at(face.x, face.y, span.z + layer);
            const std::int32_t velocity = velocities.at(face.x, face.y, span.z + layer);
            limit = std::max<std::int64_t>(limit, std::abs(velocity) >> (velocity_bits - Fixed::fraction_bits));
        }
    }
    if (both_sides == 0) return {};
    const std::int64_t depth = std::max(pools_.held(span.x, span.y, span.z), 1);
    return Fixed::from_raw(std::clamp(divide_rounded(both_sides * Fixed::unit, 2 * depth), -limit, limit));
}

}  // namespace retick::water
