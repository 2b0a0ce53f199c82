#include "sim/systems/water/probes.hpp"

#include <map>
#include <numeric>

#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

Decimal in_voxels(std::int64_t units) {
    return Decimal::ratio(units, voxel_units);
}

Decimal in_cubic_metres(std::int64_t units, const World& world) {
    // Cubing the voxel first would round a small one away.
    return in_voxels(units) * world.voxel * world.voxel * world.voxel;
}

Decimal in_metres_per_second(Fixed voxels_per_tick, const World& world) {
    return Decimal::of(voxels_per_tick * ticks_per_second) * world.voxel;
}

std::int64_t total_falling(const View& view) {
    const auto flying = view.read(drops);
    std::int64_t total = 0;
    for (const std::uint32_t tile : flying.ids()) {
        for (const Drop& drop : flying.get(tile)) total += drop.amount;
    }
    return total;
}

std::int64_t falling_in(const View& view, const Box& box) {
    std::int64_t total = 0;
    for_each_drop(view, box, [&](const Drop& drop) { total += drop.amount_in(box); });
    return total;
}

/// It counts every layer, with or without a span, so that the ledger sees a wrong value anywhere.
std::int64_t total_held(const View& view) {
    const auto volumes = view.read(volume);
    std::int64_t total = total_falling(view);
    for (const ChunkId chunk : volumes.field().stored_chunks()) {
        const auto cells = volumes.tile(chunk);
        total = std::accumulate(cells.begin(), cells.end(), total);
    }
    return total;
}

Decimal measure_volume(const View& view, const Value& arguments) {
    if (!arguments.has("box")) return in_cubic_metres(total_held(view), view.world());
    const Box box = open_to_the_sky(arguments["box"].box(), view.world());
    std::int64_t total = falling_in(view, box);
    Reservoirs(view).for_each(box, [&](Int3, const Reservoir& reservoir) { total += reservoir.held_in(box); });
    return in_cubic_metres(total, view.world());
}

Decimal measure_falling(const View& view, const Value& arguments) {
    if (!arguments.has("box")) return in_cubic_metres(total_falling(view), view.world());
    return in_cubic_metres(falling_in(view, open_to_the_sky(arguments["box"].box(), view.world())), view.world());
}

/// A probe of a column's highest pool: `measure(View, column, Pool)`.
template <class Measure>
Probe column_probe(const char* name, const char* about, Measure measure) {
    return {.name = name,
            .about = about,
            .parameters = {Parameter::column("at", "the column to measure")},
            .measure = [measure](const View& view, const Value& arguments) {
                const Int3 at = arguments["at"].point();
                return measure(view, at, Pools(view).top(at.x, at.y));
            }};
}

Value read_share(const View& view, Int3 voxel) {
    const std::int64_t depth =
        std::min<std::int64_t>(Pools(view).depth_in(voxel) + falling_in(view, {voxel, voxel}), voxel_units);
    return depth > 0 ? Value(in_voxels(depth)) : Value();
}

Value read_velocity(const View& view, Int3 voxel) {
    if (Pools(view).depth_in(voxel) == 0) return {};
    const Vec3 velocity = Currents(view).velocity(voxel);
    return Value::list(
        {in_metres_per_second(velocity.x, view.world()), in_metres_per_second(velocity.y, view.world())});
}

void sample_shares(const View& view, const ExportVolume::Paint& paint) {
    const Pools pools(view);
    const Field& volumes = view.read(volume).field();
    for (const ChunkId tile : volumes.stored_chunks()) {
        volumes.layout().cells(tile).for_each([&](Int3 span) {
            const Pool pool = pools.at(span.x, span.y, span.z);
            if (pool.depth() <= 0) return;
            // A pool stands on whole voxels, but for the moments in which it sags.
            const Int3 top{span.x, span.y, pool.surface / voxel_units};
            const Box full{{top.x, top.y, pool.bottom / voxel_units}, top - Int3{0, 0, 1}};
            if (!full.empty()) paint(full, Fixed::from_raw(voxel_units));
            if (const std::int32_t rest = pool.surface % voxel_units; rest > 0)
                paint({top, top}, Fixed::from_raw(rest));
        });
    }
    std::map<Int3, std::int64_t> falling;
    for_each_drop(view, view.world().bounds(), [&](const Drop& drop) {
        Int3 voxel = drop.column() + Int3{0, 0, drop.position.z.floor()};
        for (; voxel.z < sky && drop.amount_in({voxel, voxel}) > 0; ++voxel.z)
            falling[voxel] += drop.amount_in({voxel, voxel});
    });
    for (const auto& [voxel, amount] : falling) {
        if (pools.depth_in(voxel) == 0)
            paint({voxel, voxel}, Fixed::from_raw(std::min<std::int64_t>(amount, voxel_units)));
    }
}

}  // namespace

void declare_probes(Setup& setup) {
    setup.probe(column_probe("water.level", "The height of a column's highest water surface, in voxels; 0 if dry",
                             [](const View&, Int3, Pool pool) { return in_voxels(pool.surface); }));
    setup.probe(column_probe("water.depth", "The depth of a column's highest pool, in voxels; 0 if dry",
                             [](const View&, Int3, Pool pool) { return in_voxels(pool.depth()); }));
    setup.probe(column_probe("water.speed", "The speed of a column's highest pool, in m/s; 0 if dry",
                             [](const View& view, Int3 at, Pool pool) {
                                 const Vec3 velocity = Currents(view).velocity({at.x, at.y, pool.bottom / voxel_units});
                                 return in_metres_per_second(length(velocity), view.world());
                             }));
    setup.probe({.name = "water.volume",
                 .about = "Liquid water, in cubic metres",
                 .parameters = {Parameter::box("box", "where to measure; by default everywhere").optional()},
                 .measure = measure_volume});
    setup.probe({.name = "water.falling",
                 .about = "The part of water.volume that is in the air, in cubic metres",
                 .parameters = {Parameter::box("box", "where to measure; by default everywhere").optional()},
                 .measure = measure_falling});
    setup.reading("water", read_share);
    setup.reading("water_velocity", read_velocity);
    setup.volume({"water", "The share of each voxel that is under water", sample_shares});
    setup.counts("water", total_held);
}

}  // namespace retick::water
