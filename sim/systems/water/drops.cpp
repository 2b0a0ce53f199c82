#include "sim/systems/water/drops.hpp"

#include <array>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "sim/systems/water/reservoirs.hpp"
#include "sim/systems/water/trickles.hpp"

namespace retick::water {
namespace {

/// In voxels a tick.
constexpr Fixed fall_speed_max = Fixed::whole(64);

/// A drop that has come down, and the column and layer of its span.
struct Landing {
    Drop drop;
    Int3 place;
};

/// What becomes of one tile's drops.
struct Flight {
    std::vector<Drop> staying;
    std::vector<Drop> leaving;
    std::vector<Landing> landings;
};

/// Takes a drop at most one column on. A wall stops the part of its motion that runs into it.
void glide(const Reservoirs& reservoirs, Drop& drop, Vec3& step) {
    const Int3 from = drop.column() + Int3{0, 0, drop.position.z.floor()};
    drop.position.x += step.x;
    drop.position.y += step.y;
    const Int3 to = drop.column() + Int3{0, 0, from.z};
    if (to == from) return;
    const bool is_x_free = to.x == from.x || reservoirs.is_free({to.x, from.y, from.z});
    const bool is_y_free = to.y == from.y || reservoirs.is_free({from.x, to.y, from.z});
    if ((is_x_free || is_y_free) && reservoirs.is_free(to)) return;
    const Vec3 middle = Vec3::centre_of(from);
    if (!is_x_free || is_y_free == is_x_free) {
        drop.position.x = middle.x;
        drop.velocity.x = step.x = {};
    }
    if (!is_y_free || is_y_free == is_x_free) {
        drop.position.y = middle.y;
        drop.velocity.y = step.y = {};
    }
}

/// Returns the span that the drop has reached, if any. One that a solid has buried goes to the next span above.
std::optional<Int3> advance(const Reservoirs& reservoirs, Drop& drop, Fixed gravity) {
    const int steps = std::max(abs(drop.velocity.x), abs(drop.velocity.y)).floor() + 1;
    const Fixed falling = std::max(drop.velocity.z - gravity, -fall_speed_max);
    Vec3 step{drop.velocity.x, drop.velocity.y, (drop.velocity.z + falling) / 2};
    if (steps > 1) step = step / steps;
    drop.velocity.z = falling;
    Int3 place = reservoirs.place_of(drop.column() + Int3{0, 0, drop.position.z.floor()});
    Reservoir under = reservoirs.at(place);
    for (int count = 0; count < steps; ++count) {
        if (drop.position.z.raw >= under.span.bottom()) glide(reservoirs, drop, step);
        if (const Int3 column = drop.column(); column.x != place.x || column.y != place.y) {
            place = reservoirs.place_of(column + Int3{0, 0, drop.position.z.floor()});
            under = reservoirs.at(place);
        }
        drop.position.z = std::min(drop.position.z + step.z, Fixed{under.span.top() - 1});
        if (drop.position.z.raw <= under.pool().surface) return place;
    }
    return std::nullopt;
}

/// Mixes the momentum of the drops that land into the faces around them, in no order.
class Impacts {
public:
    explicit Impacts(const View& view) : reservoirs_(view) {}

    void add(const Landing& landing) {
        const auto& [drop, place] = landing;
        const Reservoir own = reservoirs_.at(place);
        const int surface = std::min(own.pool().surface / voxel_units, own.span.ceiling - 1);
        for (const int axis : {0, 1}) {
            for (const int side : {-1, 1}) {
                const Int3 voxel = Int3{place.x, place.y, surface} + Int3{1 - axis, axis, 0} * side;
                if (!reservoirs_.is_free(voxel)) continue;
                const Int3 next = reservoirs_.place_of(voxel);
                const Reservoir other = reservoirs_.at(next);
                const std::int64_t sill = std::max(own.span.bottom(), other.span.bottom());
                impacts_[axis].push_back(
                    {.face = {std::min(place.x, next.x), std::min(place.y, next.y), place.z + next.z},
                     .standing = std::max<std::int64_t>(0, own.pool().surface - sill) +
                                 std::max<std::int64_t>(0, other.pool().surface - sill),
                     .landed = drop.amount,
                     .momentum = std::int64_t{drop.amount} * (axis == 0 ? drop.velocity.x : drop.velocity.y).raw});
            }
        }
    }

    void apply(Tick& tick) {
        const std::array velocities{tick.write(velocity_x), tick.write(velocity_y)};
        for (const int axis : {0, 1}) {
            std::vector<Impact>& impacts = impacts_[axis];
            std::ranges::stable_sort(impacts, {}, &Impact::key);
            for (std::size_t index = 0; index < impacts.size(); ++index) {
                const Impact& impact = impacts[index];
                if (index + 1 < impacts.size() && impacts[index + 1].face == impact.face) {
                    impacts[index + 1].landed += impact.landed;
                    impacts[index + 1].momentum += impact.momentum;
                    continue;
                }
                const auto [x, y, layer] = impact.face;
                const Int128 momentum = Int128{velocities[axis].at(x, y, layer)} * impact.standing +
                                        Int128{impact.momentum} * (1 << (velocity_bits - Fixed::fraction_bits));
                const Int128 mass = std::max<std::int64_t>(impact.standing + impact.landed, 1);
                constexpr Int128 limit = speed_max << velocity_bits;
                velocities[axis].set(x, y, static_cast<std::int32_t>(std::clamp(momentum / mass, -limit, limit)),
                                     layer);
            }
        }
    }

private:
    struct Impact {
        /// Its column and layer.
        Int3 face;
        std::int64_t standing = 0;
        std::int64_t landed = 0;
        std::int64_t momentum = 0;

        /// Tells faces apart.
        std::int64_t key() const { return (std::int64_t{face.z} << 40) + (std::int64_t{face.y} << 20) + face.x; }
    };

    Reservoirs reservoirs_;
    /// By axis.
    std::array<std::vector<Impact>, 2> impacts_;
};

/// What a span cannot hold stays in the air, in `refused`.
void land(Tick& tick, std::span<const Flight> flights, std::vector<Drop>& refused) {
    Impacts impacts(tick);
    for (const Flight& flight : flights) {
        for (const Landing& landing : flight.landings) impacts.add(landing);
    }
    impacts.apply(tick);
    const auto volumes = tick.write(volume);
    const auto sags = tick.write(sag);
    for (const Flight& flight : flights) {
        for (const auto& [drop, place] : flight.landings) {
            const std::int32_t held = volumes.at(place.x, place.y, place.z);
            const std::int32_t taken = std::clamp(volume_max - held, 0, drop.amount);
            volumes.set(place.x, place.y, held + taken, place.z);
            // A tall drop goes on falling within the pool.
            if (const Sag old = sags.at(place.x, place.y, place.z); taken > 2 * step_max && old.amount >= 0) {
                const Sag more{std::min(old.amount + taken, held + taken), std::max(old.speed, -drop.velocity.z.raw)};
                sags.set(place.x, place.y, more, place.z);
            }
            if (taken == drop.amount) continue;
            Vec3 position = Vec3::centre_of(place);
            position.z = {Reservoirs(tick).at(place).span.bottom()};
            refused.push_back({position, {}, drop.amount - taken});
        }
    }
}

using DropsByTile = std::map<ChunkId, std::vector<Drop>>;

/// Keeps the order within each row.
void sort_by_row(std::span<const Drop> from, std::vector<Drop>& to) {
    const auto row_of = [](const Drop& drop) { return drop.column().y & (tile_side - 1); };
    std::array<std::size_t, tile_side + 1> starts{};
    for (const Drop& drop : from) ++starts[row_of(drop) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    to.resize(from.size());
    for (const Drop& drop : from) to[starts[row_of(drop)]++] = drop;
}

/// Replaces the drops of some tiles, and adds others to those over their own tiles. No tile is written twice.
void store_drops(Tick& tick, DropsByTile tiles, std::span<const Drop> added) {
    const Layout& layout = tick.read(volume).layout();
    const auto flying = tick.write(drops);
    for (const Drop& drop : added) {
        const ChunkId tile = layout.tile_of(drop.column().x, drop.column().y);
        const auto [entry, is_new] = tiles.try_emplace(tile);
        if (is_new) entry->second.assign(flying.get(tile).begin(), flying.get(tile).end());
        entry->second.push_back(drop);
    }
    std::vector<Drop> sorted;
    for (const auto& [tile, all] : tiles) {
        sort_by_row(all, sorted);
        flying.set(tile, sorted);
    }
}

}  // namespace

void launch_spilt(Tick& tick, std::span<const Drop> added) {
    const Layout& layout = tick.read(volume).layout();
    DropsByTile tiles;
    for (const Drop& drop : added) tiles[layout.tile_of(drop.column().x, drop.column().y)].push_back(drop);
    for (auto& [tile, own] : tiles) {
        const std::span<const Drop> flying = tick.read(drops).get(tile);
        std::vector<Drop> all(flying.begin(), flying.end());
        add_trickles(all, own);
        own = std::move(all);
    }
    if (!tiles.empty()) store_drops(tick, std::move(tiles), {});
}

std::span<const Drop> drops_in_row(std::span<const Drop> tile, int y) {
    return std::ranges::equal_range(tile, y, {}, [](const Drop& drop) { return drop.column().y; });
}

void launch(Tick& tick, std::span<const Drop> added) {
    if (!added.empty()) store_drops(tick, {}, added);
}

void fly(Tick& tick, const Rules& rules) {
    const auto flying = tick.write(drops);
    const std::vector<std::uint32_t> tiles = flying.ids();
    if (tiles.empty()) return;
    const Layout& layout = tick.read(volume).layout();
    const Reservoirs reservoirs(tick);
    const Fixed gravity = Fixed::from_raw(divide_up<std::int64_t>(rules.gravity, Fixed::unit));
    std::vector<Flight> flights(tiles.size());
    tick.parallel_for(
        tiles.size(),
        [&](std::size_t index) {
            Flight& flight = flights[index];
            flight.staying.reserve(flying.get(tiles[index]).size());
            for (Drop drop : flying.get(tiles[index])) {
                // Only a fault can put a drop beyond the world.
                if (!layout.contains(drop.column()))
                    drop = {Vec3::centre_of(layout.origin(tiles[index])), {}, drop.amount};
                if (const std::optional<Int3> place = advance(reservoirs, drop, gravity)) {
                    flight.landings.push_back({drop, *place});
                } else {
                    const bool stays = layout.tile_of(drop.column().x, drop.column().y) == tiles[index];
                    (stays ? flight.staying : flight.leaving).push_back(drop);
                }
            }
        },
        4);

    DropsByTile staying;
    std::vector<Drop> moving;
    for (std::size_t index = 0; index < tiles.size(); ++index) {
        tick.count("drops_flown", std::ssize(flying.get(tiles[index])));
        staying.emplace(tiles[index], std::move(flights[index].staying));
        moving.insert(moving.end(), flights[index].leaving.begin(), flights[index].leaving.end());
    }
    land(tick, flights, moving);
    store_drops(tick, std::move(staying), moving);
}

std::int64_t remove_drops(Tick& tick, const Box& box) {
    const auto flying = tick.write(drops);
    const Box columns{{box.low.x, box.low.y, 0}, {box.high.x, box.high.y, 0}};
    std::int64_t removed = 0;
    tick.read(volume).layout().for_each_chunk(columns, [&](ChunkId tile) {
        if (flying.get(tile).empty()) return;
        std::vector<Drop> left;
        for (const Drop& drop : flying.get(tile)) {
            const std::int32_t inside = drop.amount_in(box);
            removed += inside;
            const std::int32_t below =
                inside == 0 ? drop.amount : std::max(0, box.low.z * voxel_units - drop.position.z.raw);
            if (below > 0) left.push_back({drop.position, drop.velocity, below});
            if (const std::int32_t above = drop.amount - below - inside; above > 0)
                left.push_back({drop.position + Vec3{.z = {below + inside}}, drop.velocity, above});
        }
        flying.set(tile, left);
    });
    return removed;
}

}  // namespace retick::water
