#include "sim/systems/compounds/habitat.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "sim/engine/math/functions.hpp"

namespace retick::compounds {
namespace {

/// A thinner film counts as dry. In 1/65536 voxel.
constexpr std::int32_t living_depth = Fixed::unit / 64;

space::Pool if_deep_enough(space::Pool pool) {
    return pool.depth() >= living_depth ? pool : space::Pool{};
}

/// It is above 0 even on the world's floor.
Fixed height_in(space::Pool pool) {
    return {pool.bottom + 1};
}

/// The voxel of a column that holds a height in 1/65536 voxel.
Int3 voxel_of(Int3 column, std::int32_t height) {
    return {column.x, column.y, Fixed{height}.floor()};
}

/// The pool that a voxel leads to, and the lowest z from which the next is found.
struct Storey {
    space::Pool pool;
    int end = 0;
};

/// For a voxel under the bed of `top`, which is the highest pool of its column.
Storey storey_at(const space::WaterMedium& water, Int3 voxel, space::Pool top) {
    const auto pool_at = [&](int z) { return water.pool_at({voxel.x, voxel.y, z}); };
    const space::Pool pool = pool_at(voxel.z);
    const int top_bed = Fixed{top.bottom}.floor();
    if (pool.bottom == top.bottom) return {top, top_bed};
    const auto rest = std::views::iota(voxel.z + 1, top_bed);
    const auto change = std::ranges::partition_point(rest, [&](int z) { return pool_at(z).bottom == pool.bottom; });
    const int end = change != rest.end() ? *change : top_bed;
    // With no roof between it and the next, it is the water that the medium reports within a thing on the bed, such as
    // a dam of crates. Microbes pass only over that.
    const space::Pool next = pool_at(end);
    return {Fixed{next.bottom}.floor() > end ? pool : next, end};
}

/// From 0 at both ends to 1 in the middle.
Fine arch(int corner, int cells) {
    return 4 * one * corner / cells * (cells - corner) / cells;
}

/// The share of a cell that crosses in a step, at the mean of two speeds in cells a tick.
Fine flow_between(Fixed speed, Fixed other) {
    return (Fine{speed.raw} + other.raw) * (ticks_per_step * one / Fixed::unit / 2);
}

}  // namespace

Waters::Waters(const View& view, const Rules& rules)
    : rules_(&rules), media_(view), voxel_(view.world().voxel), top_(view.world().size.z - 1) {}

Int3 Waters::column_of(Spot spot) const {
    const Spot inside = within_banks(spot, *rules_);
    return {(inside.x * rules_->cell_size).floor(), (inside.y * rules_->cell_size).floor(), 0};
}

space::Pool Waters::pool_of(Int3 voxel) const {
    const space::Pool top = media_.water().top_pool(voxel.x, voxel.y);
    if (top.depth() <= 0) return {};
    if (voxel.z < Fixed{top.bottom}.floor()) return if_deep_enough(storey_at(media_.water(), voxel, top).pool);
    const bool is_in_top = voxel.z * Fixed::unit < top.surface || media_.water().pool_at(voxel).bottom == top.bottom;
    return is_in_top ? if_deep_enough(top) : space::Pool{};
}

space::Pool Waters::deepest_pool(Int3 column) const {
    const space::Pool top = media_.water().top_pool(column.x, column.y);
    space::Pool deepest = top;
    for (int z = 0; top.depth() > 0 && z < Fixed{top.bottom}.floor();) {
        const Storey storey = storey_at(media_.water(), {column.x, column.y, z}, top);
        if (storey.pool.depth() > deepest.depth()) deepest = storey.pool;
        z = storey.end;
    }
    return if_deep_enough(deepest);
}

space::Pool Waters::pool_beside(space::Pool here, Int3 column, Int3 next) const {
    const auto is_level_or_lower = [&](space::Pool pool) { return pool.depth() > 0 && pool.bottom < here.surface; };
    const space::Pool upper = pool_of(voxel_of(next, here.surface - 1));
    if (is_level_or_lower(upper)) return upper;
    if (const space::Pool lower = pool_of(voxel_of(next, here.bottom)); is_level_or_lower(lower)) return lower;
    // It climbs a step of one voxel, unless it has a roof in the way.
    const bool can_climb = upper.depth() > 0 && upper.bottom <= here.surface + Fixed::unit &&
                           pool_of(voxel_of(column, upper.bottom)).surface == here.surface;
    return can_climb ? upper : space::Pool{};
}

space::Pool Waters::pool_at(Place place) const {
    const Int3 column = column_of(place.at);
    if (place.height.raw <= 0) return deepest_pool(column);
    return pool_of(voxel_of(column, place.height.raw));
}

std::optional<Place> Waters::in_water(Place place) const {
    if (rules_->is_dish) return place;
    const space::Pool pool = pool_at(place);
    return pool.depth() > 0 ? std::optional(Place{place.at, height_in(pool)}) : std::nullopt;
}

std::optional<Place> Waters::reached(Place from, Spot to) const {
    if (rules_->is_dish) return Place{to, from.height};
    Int3 at = column_of(from.at);
    const Int3 end = column_of(to);
    if (at == end) return Place{to, from.height};
    space::Pool here = pool_at(from);
    while (at != end && here.depth() > 0) {
        const Int3 way = end - at;
        const Int3 step =
            std::abs(way.x) >= std::abs(way.y) ? Int3{way.x > 0 ? 1 : -1, 0, 0} : Int3{0, way.y > 0 ? 1 : -1, 0};
        here = pool_beside(here, at, at + step);
        at = at + step;
    }
    return here.depth() > 0 ? std::optional(Place{to, height_in(here)}) : std::nullopt;
}

bool Waters::are_joined(Place from, Place to) const {
    const std::optional<Place> end = reached(from, to.at);
    if (!end) return false;
    if (end->height == to.height) return true;
    const space::Pool pool = pool_at(to);
    return pool.depth() > 0 && pool.bottom == pool_at(*end).bottom;
}

Place Waters::moved(Place from, Spot by) const {
    for (const Spot part : {by, Spot{by.x, {}}, Spot{{}, by.y}}) {
        const Spot to = within_banks({from.at.x + part.x, from.at.y + part.y}, *rules_);
        if (const std::optional<Place> end = reached(from, to)) return *end;
    }
    return from;
}

Spot Waters::current_at(Place place) const {
    const space::Pool pool = pool_at(place);
    if (pool.depth() == 0) return {};
    const Vec3 velocity = media_.water().velocity_at(voxel_of(column_of(place.at), pool.bottom));
    return {velocity.x / rules_->cell_size, velocity.y / rules_->cell_size};
}

std::optional<Place> Waters::water_in(int x, int y) const {
    const int side = rules_->cell_size;
    const Int3 low{x * side, y * side, 0};
    const auto water_of = [&](Int3 column) -> std::optional<Place> {
        const space::Pool pool = deepest_pool(column);
        if (!rules_->is_dish && pool.depth() == 0) return std::nullopt;
        return Place{{Fixed::ratio(2 * column.x + 1, 2 * side), Fixed::ratio(2 * column.y + 1, 2 * side)},
                     rules_->is_dish ? Fixed{} : height_in(pool)};
    };
    if (const std::optional<Place> middle = water_of(low + Int3{side / 2, side / 2, 0})) return middle;
    if (!media_.water().may_reach({low, low + Int3{side - 1, side - 1, top_}})) return std::nullopt;
    // The squares of one colour on a chessboard meet every stream, however narrow.
    for (int north = 0; north < side; ++north) {
        for (int east = north % 2; east < side; east += 2) {
            if (const std::optional<Place> place = water_of(low + Int3{east, north, 0})) return place;
        }
    }
    return std::nullopt;
}

Fixed Waters::clearness_at(Place place) const {
    const Int3 column = column_of(place.at);
    const space::Pool pool = pool_at(place);
    if (media_.air().is_sheltered({column.x, column.y, Fixed{pool.surface}.floor()})) return {};
    // The mean of Beer and Lambert's e^-kz over the depth.
    const Fine depth = fine(Decimal::ratio(pool.depth(), Fixed::unit) * voxel_ * rules_->murk);
    if (depth < one / Fixed::unit) return Fixed::whole(1);
    return Fixed::ratio(one - fine_exp_negative(depth), depth);
}

Habitat::Habitat(const Rules& rules) {
    const Fine peak = rules.swirl * std::min(rules.width, rules.height) / 4;
    const auto stream = [&](int x, int y) { return times(peak, times(arch(x, rules.width), arch(y, rules.height))); };
    for (int y = 0; y < rules.height; ++y) {
        for (int x = 0; x < rules.width; ++x) {
            cells_.push_back({.east = rules.drift_east + stream(x + 1, y + 1) - stream(x + 1, y),
                              .north = rules.drift_north + stream(x, y + 1) - stream(x + 1, y + 1),
                              .clearness = Fixed::whole(1),
                              .is_wet = true,
                              .opens_east = x + 1 < rules.width,
                              .opens_north = y + 1 < rules.height});
        }
    }
}

Habitat::Habitat(const Waters& waters, const Rules& rules) : cells_(rules.cell_count()) {
    std::vector<Place> places(cells_.size());
    std::vector<Spot> currents(cells_.size());
    for (int cell = 0; cell < rules.cell_count(); ++cell) {
        const std::optional<Place> place = waters.water_in(cell % rules.width, cell / rules.width);
        if (!place) continue;
        places[cell] = *place;
        currents[cell] = waters.current_at(*place);
        cells_[cell] = {.clearness = waters.clearness_at(*place), .is_wet = true};
        const auto joins = [&](int other) {
            return cells_[other].is_wet &&
                   (waters.are_joined(places[other], places[cell]) || waters.are_joined(places[cell], places[other]));
        };
        if (const int west = cell - 1; cell % rules.width > 0 && joins(west)) {
            cells_[west].opens_east = true;
            cells_[west].east = flow_between(currents[west].x, currents[cell].x);
        }
        if (const int south = cell - rules.width; south >= 0 && joins(south)) {
            cells_[south].opens_north = true;
            cells_[south].north = flow_between(currents[south].y, currents[cell].y);
        }
    }
    limit_outflows(rules.width);
}

void Habitat::limit_outflows(int width) {
    for (int cell = 0; cell < std::ssize(cells_); ++cell) {
        if (!cells_[cell].is_wet) continue;
        Fine none = 0;
        const std::array<std::pair<Fine*, int>, 4> sides{{{&cells_[cell].east, 1},
                                                          {&cells_[cell].north, 1},
                                                          {cell % width > 0 ? &cells_[cell - 1].east : &none, -1},
                                                          {cell >= width ? &cells_[cell - width].north : &none, -1}}};
        Fine leaving = 0;
        for (const auto& [flow, outwards] : sides) leaving += std::max<Fine>(*flow * outwards, 0);
        if (leaving <= one / 2) continue;
        for (const auto& [flow, outwards] : sides) {
            if (*flow * outwards > 0) *flow = over(*flow, 2 * leaving);
        }
    }
}

}  // namespace retick::compounds
