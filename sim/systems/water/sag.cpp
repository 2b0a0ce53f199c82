#include "sim/systems/water/sag.hpp"

#include <algorithm>
#include <vector>

#include "sim/space/flood_fill.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

/// The columns from `low` to `high`.
struct Disturbance {
    Int3 low;
    Int3 high;

    static void columns(Columns<Disturbance>& add) {
        add("low", &Disturbance::low);
        add("high", &Disturbance::high);
    }
};

/// All are in the array of id 0.
constexpr Blob<Disturbance> disturbances{"water.disturbed"};

/// A block with more columns than this is wide, whatever its height.
constexpr std::size_t block_columns_max = 16384;
constexpr std::array<Int3, 4> level_steps{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}};

/// Finds blocks of water that stand higher above their surroundings than they are wide.
class BlockFinder {
public:
    explicit BlockFinder(Tick& tick) : reservoirs_(tick), sags_(tick.write(sag)) {}

    void search(const Box& box) {
        reservoirs_.for_each(box, [&](Int3 place, const Reservoir& own) {
            const std::int32_t surface = own.pool().surface;
            if (own.held <= step_max || surface >= own.span.top()) return;
            const bool is_at_cliff = std::ranges::any_of(level_steps, [&](Int3 step) {
                const std::optional<Int3> next = beside(place + step, surface);
                return next && is_cliff(*next, surface);
            });
            if (is_at_cliff && block_of_[place] == 0) take_block(place, surface);
        });
    }

private:
    /// The span of a column that is open just under a surface.
    std::optional<Int3> beside(Int3 column, std::int32_t surface) const {
        column.z = (surface - 1) >> voxel_bits;
        return reservoirs_.is_free(column) ? std::optional(reservoirs_.place_of(column)) : std::nullopt;
    }
    bool is_cliff(Int3 place, std::int32_t surface) const {
        return reservoirs_.at(place).pool().surface + step_max < surface;
    }

    void take_block(Int3 seed, std::int32_t surface) {
        const int block = ++blocks_;
        block_of_[seed] = block;
        std::vector<Int3> places{seed};
        std::int64_t edges = 0;
        std::int64_t heights = 0;
        const bool is_whole = space::flood_fill(places, [&](Int3 place) {
            for (const Int3 step : level_steps) {
                const std::optional<Int3> next = beside(place + step, surface);
                if (!next) continue;
                if (is_cliff(*next, surface)) {
                    ++edges;
                    heights +=
                        surface - std::max(reservoirs_.at(*next).pool().surface, reservoirs_.at(place).pool().bottom);
                } else if (reservoirs_.at(*next).held > 0 && block_of_[*next] != block) {
                    // A higher block, which was taken before, has the say about its own columns.
                    if (block_of_[*next] == wide) return false;
                    if (block_of_[*next] != 0) continue;
                    block_of_[*next] = block;
                    places.push_back(*next);
                }
            }
            return places.size() <= block_columns_max;
        });
        // Three quarters of a long wall's thickness, and half that of a square's.
        const std::int64_t width = is_whole ? std::ssize(places) * voxel_units * 3 / (2 * edges) : volume_max;
        const std::int64_t height = is_whole ? heights / edges : 0;
        const std::int64_t base = surface - std::min(height, 2 * (height - width));
        for (const Int3 place : places) {
            if (height > width) hang_above(place, base);
            if (height <= width) block_of_[place] = wide;
        }
    }

    void hang_above(Int3 place, std::int64_t base) const {
        const Reservoir own = reservoirs_.at(place);
        const Sag old = sags_.at(place.x, place.y, place.z);
        const auto amount = static_cast<std::int32_t>(std::min<std::int64_t>(own.pool().surface - base, own.held));
        if (amount > 0 && old.amount == 0) sags_.set(place.x, place.y, {amount, 0}, place.z);
    }

    static constexpr int wide = -1;

    Reservoirs reservoirs_;
    Grid2<Sag>::Writer sags_;
    /// By column and layer: the number of its block, or `wide`.
    space::VoxelMarks<int> block_of_;
    int blocks_ = 0;
};

}  // namespace

void declare_sag(Setup& setup) {
    setup.owns(disturbances, "The boxes in which the next step looks for tall blocks of water");
}

void note_disturbed(Tick& tick, std::span<const Box> boxes) {
    if (boxes.empty()) return;
    const std::span<const Disturbance> noted = tick.read(disturbances).get(0);
    std::vector<Disturbance> all(noted.begin(), noted.end());
    for (const Box& box : boxes) all.push_back({box.low, box.high});
    tick.write(disturbances).set(0, all);
}

void let_sag(Tick& tick, const Rules& rules) {
    if (const std::span<const Disturbance> noted = tick.read(disturbances).get(0); !noted.empty()) {
        BlockFinder finder(tick);
        for (const auto& [low, high] : noted) finder.search(Box{low, high}.grown(1).clipped(tick.world().bounds()));
        tick.write(disturbances).erase(0);
    }
    const auto sags = tick.write(sag);
    const auto gravity = static_cast<std::int32_t>(divide_up<std::int64_t>(rules.gravity, Fixed::unit));
    if (gravity == 0) return;
    for (const ChunkId chunk : sags.field().stored_chunks()) {
        for (Sag& each : sags.edit(chunk)) {
            const std::int32_t speed = std::clamp(each.speed, 0, face_depth_max);
            const std::int32_t left = std::abs(each.amount) - (speed + divide_up(gravity, 2));
            each = left > 0 ? Sag{each.amount > 0 ? left : -left, speed + gravity} : Sag{};
        }
        sags.compact(chunk);
    }
}

}  // namespace retick::water
