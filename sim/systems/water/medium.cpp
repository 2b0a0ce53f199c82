#include "sim/systems/water/medium.hpp"

#include <algorithm>
#include <optional>

#include "sim/space/media.hpp"
#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/reservoirs.hpp"

namespace retick::water {
namespace {

/// From within a thing, the water is looked for this many columns away.
constexpr int rim_reach = 64;

class MediumReader final : public space::WaterMedium {
public:
    explicit MediumReader(const View& view)
        : wet_tiles_(view),
          pools_(view),
          currents_(view),
          reservoirs_(view),
          moored_(view.read(moored)),
          drops_(view.read(drops)),
          tiles_(&view.read(volume).layout()) {}

    [[gnu::flatten]] Pool pool_at(Int3 voxel) const override {
        const Int3 place = reservoirs_.place_of(voxel);
        const std::optional<int> bed = bed_within_thing(voxel, place);
        return bed ? pool_within({voxel.x, voxel.y, *bed}) : pools_.at(place.x, place.y, place.z);
    }
    Pool top_pool(int x, int y) const override { return pools_.top(x, y); }
    Fixed share_of(Int3 voxel) const override {
        const std::int32_t standing = standing_in(voxel);
        if (standing == voxel_units) return {standing};
        return Fixed::from_raw(std::min<std::int64_t>(standing + falling_in(voxel).amount, voxel_units));
    }
    Vec3 velocity_at(Int3 voxel) const override {
        if (standing_in(voxel) == 0) return falling_in(voxel).velocity;
        const std::optional<int> bed = bed_within_thing(voxel, reservoirs_.place_of(voxel));
        return bed ? velocity_within({voxel.x, voxel.y, *bed}) : currents_.velocity(voxel);
    }
    bool may_reach(const Box& voxels) const override {
        // The water within a thing is that around it, which may be in the next tile.
        return wet_tiles_.meet(moored_.at(voxels.low) == Held::standing ? voxels.grown(rim_reach) : voxels);
    }

private:
    struct Falling {
        std::int64_t amount = 0;
        Vec3 velocity;
    };

    std::int32_t standing_in(Int3 voxel) const {
        if (voxel.z < 0 || voxel.z >= sky) return 0;
        return pool_at(voxel).between(voxel.z * voxel_units, (voxel.z + 1) * voxel_units);
    }

    /// A drop counts all along the way that it fell in the last tick, so that a stream has no gaps.
    Falling falling_in(Int3 voxel) const {
        const Layout& tiles = *tiles_;
        if (voxel.z < 0 || voxel.z >= sky || !tiles.contains({voxel.x, voxel.y, 0})) return {};
        Falling falling;
        std::array<Int128, 3> momentum{};
        for (const Drop& drop : drops_in_row(drops_.get(tiles.tile_of(voxel.x, voxel.y)), voxel.y)) {
            if (drop.column().x != voxel.x || drop.amount <= 0) continue;
            const Pool trail{drop.position.z.raw, drop.position.z.raw + std::max(drop.amount, -drop.velocity.z.raw)};
            const std::int64_t part = std::int64_t{trail.between(voxel.z * voxel_units, (voxel.z + 1) * voxel_units)} *
                                      drop.amount / trail.depth();
            falling.amount += part;
            for (int axis = 0; axis < 3; ++axis) momentum[axis] += Int128{part} * drop.velocity[axis].raw;
        }
        for (int axis = 0; axis < 3 && falling.amount > 0; ++axis)
            falling.velocity[axis] = {static_cast<std::int32_t>(momentum[axis] / falling.amount)};
        return falling;
    }

    /// If a voxel lies in or under a movable thing that stands in the water's way, the z of the ground under that.
    std::optional<int> bed_within_thing(Int3 voxel, Int3 place) const {
        const int top = reservoirs_.span_at(place).floor;
        if (voxel.z >= top || moored_.at({voxel.x, voxel.y, top - 1}) != Held::standing) return std::nullopt;
        int bed = top - 1;
        while (moored_.at({voxel.x, voxel.y, bed - 1}) == Held::standing) --bed;
        return bed;
    }

    /// Calls `visit(Int3 voxel, Pool, weight)` for the open water or dry ground that lies each way from the foot of a
    /// column of a thing. The nearer weighs more, so that the level falls evenly across a dam.
    template <class Visit>
    void for_each_rim(Int3 foot, const Visit& visit) const {
        const int top = reservoirs_.span_at(reservoirs_.place_of(foot)).floor;
        for (const Int3 step : {Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
            for (int distance = 1; distance <= rim_reach; ++distance) {
                const Int3 voxel = foot + step * distance;
                if (moored_.at(voxel) == Held::standing) continue;
                const Int3 place = reservoirs_.place_of(voxel);
                if (bed_within_thing(voxel, place)) continue;
                const Span span = reservoirs_.span_at(place);
                const Pool pool = pools_.at(place.x, place.y, place.z);
                if (span.ceiling != 0 &&
                    (span.floor <= foot.z || (span.floor < top && pool.depth() > voxel_units / 16)))
                    visit(Int3{voxel.x, voxel.y, pool.bottom / voxel_units}, pool, Fixed::unit / (2 * distance - 1));
                break;
            }
        }
    }

    [[gnu::noinline]] Pool pool_within(Int3 foot) const {
        const std::int32_t bottom = foot.z * voxel_units;
        std::int64_t sum = 0;
        std::int64_t weights = 0;
        for_each_rim(foot, [&](Int3, Pool pool, std::int64_t weight) {
            sum += weight * std::max(0, pool.surface - bottom);
            weights += weight;
        });
        if (weights > 0) return {bottom, bottom + static_cast<std::int32_t>(divide_rounded(sum, weights))};
        // It fills its pit, so only the water on top of it can tell.
        const Pool above = pools_.at(foot.x, foot.y, pools_.layer_of(foot));
        return {bottom, above.depth() > voxel_units / 16 ? above.surface : bottom};
    }

    Vec3 velocity_within(Int3 foot) const {
        Vec3 sum;
        int count = 0;
        for_each_rim(foot, [&](Int3 voxel, Pool, std::int64_t) {
            sum += currents_.velocity(voxel);
            ++count;
        });
        return sum / std::max(count, 1);
    }

    WetTiles wet_tiles_;
    Pools pools_;
    Currents currents_;
    Reservoirs reservoirs_;
    Grid3<Held>::Reader moored_;
    Blob<Drop>::Reader drops_;
    const Layout* tiles_;
};

}  // namespace

void provide_medium(Setup& setup) {
    space::provide<space::WaterMedium, MediumReader>(
        setup, {volume, floor, ceiling, flow_x, flow_y, velocity_x, velocity_y, displaced, sag, moored, drops});
}

}  // namespace retick::water
