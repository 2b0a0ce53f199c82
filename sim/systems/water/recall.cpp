#include "sim/systems/water/recall.hpp"

#include <deque>
#include <map>
#include <set>

#include "sim/systems/water/drops.hpp"

namespace retick::water {
namespace {

/// Water that runs down a slope leaves it dry, so the search goes on downhill for this many dry columns.
constexpr int dry_steps_max = 48;
/// It bounds the cost of a pour into a sea, whose nearer part then gives up all of it.
constexpr std::size_t searched_spans_max = std::size_t{1} << 18;

/// The pools, by [x, y, layer], to which water can have run from some boxes. None stands higher than `top`.
std::map<Int3, Pool> pools_downstream(const View& view, std::span<const Box> sources, std::int32_t top) {
    const Pools pools(view);
    std::map<Int3, Pool> found;
    std::deque<std::pair<Int3, int>> waiting;
    const auto visit = [&](Int3 voxel, std::int32_t floor_max, int dry_steps) {
        if (!view.world().bounds().contains(Int3{voxel.x, voxel.y, 0})) return;
        const Int3 place{voxel.x, voxel.y, pools.layer_of(voxel)};
        const Pool pool = pools.at(place.x, place.y, place.z);
        const bool is_wet = pool.depth() > 0;
        // A splash may have climbed one step.
        if (pool.bottom > floor_max + (is_wet ? voxel_units : 0) || pool.surface > top) return;
        if (!found.emplace(place, pool).second) return;
        if (is_wet || dry_steps < dry_steps_max) waiting.emplace_back(place, is_wet ? 0 : dry_steps + 1);
    };
    for (const Box& box : sources) box.for_each([&](Int3 voxel) { visit(voxel, top, 0); });
    for (; !waiting.empty() && found.size() < searched_spans_max; waiting.pop_front()) {
        const auto [place, dry_steps] = waiting.front();
        const Pool pool = found.at(place);
        const int z = std::max(pool.bottom, pool.surface - 1) / voxel_units;
        for (const Int3 step : {Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}})
            visit(Int3{place.x, place.y, z} + step, pool.surface, dry_steps);
    }
    return found;
}

std::int64_t take_falling(Tick& tick, const std::map<Int3, Pool>& pools, int top_z, std::int64_t wanted) {
    Box around;
    std::set<Int3> columns;
    for (const auto& [place, pool] : pools) {
        const Int3 column{place.x, place.y, 0};
        columns.insert(column);
        around = around.joined({column, {place.x, place.y, top_z}});
    }
    if (around.empty()) return 0;
    std::map<Int3, std::int64_t> falling;
    for_each_drop(tick, around, [&](const Drop& drop) {
        if (columns.contains(drop.column())) falling[drop.column()] += drop.amount_in(around);
    });
    std::int64_t taken = 0;
    for (const auto& [column, amount] : falling) {
        if (taken + amount <= wanted) taken += remove_drops(tick, {column, {column.x, column.y, top_z}});
    }
    return taken;
}

std::int64_t take_standing(Tick& tick, std::map<Int3, Pool> pools, std::int32_t top, std::int64_t wanted) {
    // Things take up a part of some pools.
    const Pools standing(tick);
    for (auto& [place, pool] : pools)
        pool.bottom = std::max(pool.bottom, pool.surface - standing.held(place.x, place.y, place.z));
    const auto amount_above = [&](std::int32_t height) {
        std::int64_t amount = 0;
        for (const auto& [place, pool] : pools) amount += pool.between(height, top);
        return amount;
    };
    // The lowest level above which there is no more than is wanted.
    std::int32_t low = 0;
    std::int32_t level = top;
    while (low < level) {
        const std::int32_t middle = low + (level - low) / 2;
        if (amount_above(middle) <= wanted) {
            level = middle;
        } else {
            low = middle + 1;
        }
    }
    std::int64_t rest = wanted - amount_above(level);
    const auto volumes = tick.write(volume);
    for (const auto& [place, pool] : pools) {
        const std::int32_t one_more = rest > 0 ? pool.between(level - 1, level) : 0;
        rest -= one_more;
        const std::int32_t amount = pool.between(level, top) + one_more;
        if (amount > 0) volumes.set(place.x, place.y, volumes.at(place.x, place.y, place.z) - amount, place.z);
    }
    return wanted - rest;
}

}  // namespace

std::int64_t take_back_pours(Tick& tick, const undo::Recalled& recalled) {
    std::vector<Box> sources;
    std::int64_t wanted = 0;
    int top_z = 0;
    for (const undo::Mark& mark : recalled.marks) {
        if (mark.owner != volume.key) continue;
        sources.push_back({mark.low, mark.high});
        wanted += mark.amount;
        // Waves and splashes rise above what was poured.
        top_z = std::max(top_z, mark.high.z + (mark.high.z - mark.low.z) + 1);
    }
    if (sources.empty()) return 0;
    const std::int32_t top = (top_z + 1) * voxel_units;
    const std::map<Int3, Pool> pools = pools_downstream(tick, sources, top);
    const std::int64_t taken = take_falling(tick, pools, top_z, wanted);
    return taken + take_standing(tick, pools, top, wanted - taken);
}

}  // namespace retick::water
