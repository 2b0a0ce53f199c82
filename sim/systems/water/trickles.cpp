#include "sim/systems/water/trickles.hpp"

#include <array>
#include <cstdint>
#include <utility>

namespace retick::water {
namespace {

/// Drops that join are no more than this together, and no further apart.
constexpr std::int32_t trickle_max = voxel_units / 8;
constexpr Fixed trickle_gap = Fixed::whole(2);
constexpr int no_drop = -1;

/// What joins one drop, as sums of amounts times differences from it.
struct Joining {
    std::int64_t amount = 0;
    std::array<std::int64_t, 3> moment{};
    std::array<std::int64_t, 3> momentum{};

    void add(const Drop& ahead, const Drop& drop) {
        amount += drop.amount;
        for (int axis = 0; axis < 3; ++axis) {
            moment[axis] += std::int64_t{drop.amount} * (drop.position[axis] - ahead.position[axis]).raw;
            momentum[axis] += std::int64_t{drop.amount} * (drop.velocity[axis] - ahead.velocity[axis]).raw;
        }
    }
    /// False, with nothing changed, if they would be too much.
    bool merge_into(Drop& ahead) const {
        const std::int64_t total = amount + ahead.amount;
        if (total > trickle_max) return false;
        Drop both{ahead.position, ahead.velocity, static_cast<std::int32_t>(total)};
        for (int axis = 0; axis < 3; ++axis) {
            both.position[axis] += Fixed::from_raw(divide_rounded(moment[axis], total));
            both.velocity[axis] += Fixed::from_raw(divide_rounded(momentum[axis], total));
        }
        if (both.column() != ahead.column()) return false;
        ahead = both;
        return true;
    }
};

/// Lists a tile's tiny drops by column.
class TinyDrops {
public:
    explicit TinyDrops(std::span<const Drop> flying) : flying_(flying), next_(flying.size()) {
        first_.fill(no_drop);
        for (int index = 0; index < std::ssize(flying); ++index) {
            if (is_tiny(flying[index])) next_[index] = std::exchange(first_[cell_of(flying[index])], index);
        }
    }

    /// The index of the one that a drop joins, or `no_drop`. Of two that are as near, neither is chosen.
    int nearest_to(const Drop& drop) const {
        int nearest = no_drop;
        std::int64_t least = std::int64_t{trickle_gap.raw} * trickle_gap.raw;
        for (int index = is_tiny(drop) ? first_[cell_of(drop)] : no_drop; index != no_drop; index = next_[index]) {
            const Vec3 gap = flying_[index].position - drop.position;
            const std::int64_t square = wide_dot(gap, gap);
            if (square > least) continue;
            nearest = square < least ? index : no_drop;
            least = square;
        }
        return nearest;
    }

private:
    static bool is_tiny(const Drop& drop) { return drop.amount > 0 && drop.amount < trickle_max; }
    static int cell_of(const Drop& drop) { return Layout::index_in_tile(drop.column().x, drop.column().y); }

    std::span<const Drop> flying_;
    std::array<int, tile_cells> first_{};
    std::vector<int> next_;
};

}  // namespace

void add_trickles(std::vector<Drop>& flying, std::span<const Drop> added) {
    const TinyDrops tiny(flying);
    std::vector<int> chosen(added.size());
    std::vector<Joining> joinings(flying.size());
    for (std::size_t index = 0; index < added.size(); ++index) {
        chosen[index] = tiny.nearest_to(added[index]);
        if (chosen[index] != no_drop) joinings[chosen[index]].add(flying[chosen[index]], added[index]);
    }
    for (std::size_t index = 0; index < joinings.size(); ++index) {
        if (joinings[index].amount > 0 && !joinings[index].merge_into(flying[index])) joinings[index].amount = 0;
    }
    for (std::size_t index = 0; index < added.size(); ++index) {
        if (chosen[index] == no_drop || joinings[chosen[index]].amount == 0) flying.push_back(added[index]);
    }
}

}  // namespace retick::water
