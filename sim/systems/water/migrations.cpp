#include "sim/engine/migration/migration.hpp"
#include "sim/systems/water/reservoirs.hpp"
#include "sim/systems/water/system.hpp"

namespace retick::water {
namespace {

/// Version 1 had no pressure of its own: what a span held beyond its capacity counted 2^8 times as head.
constexpr int first_stiffness_bits = 8;

/// Gives each face of a span, to the east or north, the velocity that makes its flow.
void derive_velocities(Tick& tick, Int3 place, int axis) {
    const Reservoirs reservoirs(tick);
    const Reservoir near = reservoirs.at(place);
    const Int3 next = place + Int3{1 - axis, axis, 0};
    reservoirs.for_each({next, next}, [&](Int3 other, const Reservoir& far) {
        const int layer = place.z + other.z;
        const std::int64_t flow = tick.read(axis == 0 ? flow_x : flow_y).at(place.x, place.y, layer);
        const std::int32_t lintel = std::min(near.span.top(), far.span.top());
        const std::int32_t depth = std::min(std::max(near.pool().surface, far.pool().surface), lintel) -
                                   std::max(near.span.bottom(), far.span.bottom());
        if (depth <= 0) return;
        // No water of version 1 crossed more than a column in a tick.
        const std::int64_t velocity = std::clamp<std::int64_t>(flow, -depth, depth) * (1 << velocity_bits) / depth;
        tick.write(axis == 0 ? velocity_x : velocity_y)
            .set(place.x, place.y, static_cast<std::int32_t>(velocity), layer);
    });
}

void derive_motion(Tick& tick) {
    const Box columns = tick.world().bounds();
    Reservoirs(tick).for_each(columns, [&](Int3 place, const Reservoir& reservoir) {
        const std::int64_t overfill = std::max(0, reservoir.held - reservoir.span.capacity());
        if (overfill > 0 && reservoir.span.ceiling != sky) {
            const std::int64_t head =
                std::min<std::int64_t>(overfill << first_stiffness_bits, columns.high.z * voxel_units);
            tick.write(pressure).set(place.x, place.y, static_cast<std::int32_t>(head), place.z);
        }
        for (const int axis : {0, 1}) derive_velocities(tick, place, axis);
    });
}

}  // namespace

void WaterSystem::migrations(Migrations& add) {
    add.retire_setting("depth_cap", "waves run at their true speed in water of any depth");
    add.retire_setting("spans", "a column keeps all its cavities");
    add.state(1, [](Migration& state) {
        state.drop_field("water.rise");
        state.then(derive_motion);
    });
}

}  // namespace retick::water
