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

/// Raises the heads of pools in free fall to those of the standing water that they are joined to. The highest head that
/// reaches a pool has the say.
class Bearer {
public:
    explicit Bearer(Tick& tick) : reservoirs_(tick), pressures_(tick.read(pressure)), sags_(tick.write(sag)) {}

    void run() {
        std::vector<Raise> raises;
        for (const ChunkId chunk : sags_.field().stored_chunks()) {
            sags_.layout().cells(chunk).for_each([&](Int3 place) {
                if (hanging_in(place) == 0) return;
                for_each_beside(place, [&](Int3 next) {
                    if (hanging_in(next) == 0 && is_pressed_by(place, next)) raises.push_back({place, head_of(next)});
                });
            });
        }
        // The highest first, so that few spans are raised twice.
        std::ranges::stable_sort(raises, {}, &Raise::head);
        while (!raises.empty()) {
            const auto [place, head] = raises.back();
            raises.pop_back();
            if (hanging_in(place) == 0 || head <= head_of(place)) continue;
            const std::int32_t left = reservoirs_.at(place).pool().surface - head;
            sags_.set(place.x, place.y, left > 0 ? Sag{left, sags_.at(place.x, place.y, place.z).speed} : Sag{},
                      place.z);
            for_each_beside(place, [&](Int3 next) {
                if (hanging_in(next) > 0 && is_pressed_by(next, place)) raises.push_back({next, head_of(place)});
            });
        }
    }

private:
    struct Raise {
        Int3 place;
        std::int32_t head = 0;
    };

    std::int32_t hanging_in(Int3 place) const { return std::max(0, sags_.at(place.x, place.y, place.z).amount); }
    /// The height that the weight of a span's water stands for.
    std::int32_t head_of(Int3 place) const {
        const Pool pool = reservoirs_.at(place).pool();
        const std::int32_t hanging = std::min(hanging_in(place), pool.depth());
        return pool.surface + (hanging > 0 ? -hanging : pressures_.at(place.x, place.y, place.z));
    }
    template <class Visit>
    void for_each_beside(Int3 place, const Visit& visit) const {
        for (const Int3 step : level_steps)
            reservoirs_.for_each({place + step, place + step}, [&](Int3 next, const Reservoir&) { visit(next); });
    }
    /// Whether the water of one span would flow into another's, and not fly off a ledge above it.
    bool is_pressed_by(Int3 place, Int3 other) const {
        const Span span = reservoirs_.span_at(place);
        const Pool pool = reservoirs_.at(other).pool();
        const std::int32_t head = head_of(place);
        return head_of(other) > head && pool.between(span.bottom(), std::min(span.top(), head + step_max)) > 0;
    }

    Reservoirs reservoirs_;
    Grid2<std::int32_t>::Reader pressures_;
    Grid2<Sag>::Writer sags_;
};

}  // namespace

void bear_sags(Tick& tick) {
    if (!tick.read(sag).field().stored_chunks().empty()) Bearer(tick).run();
}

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
