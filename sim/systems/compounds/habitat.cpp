#include "sim/systems/compounds/habitat.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "sim/engine/math/functions.hpp"

namespace retick::compounds {
namespace {

/// A thinner film counts as dry. In 1/65536 voxel.
constexpr std::int32_t living_depth = Fixed::unit / 64;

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

space::Pool Waters::pool_of(Int3 column) const {
    const space::Pool pool = media_.water().top_pool(column.x, column.y);
    return pool.depth() >= living_depth ? pool : space::Pool{};
}

bool Waters::is_wet(Spot spot) const {
    return rules_->is_dish || pool_of(column_of(spot)).depth() > 0;
}

bool Waters::are_joined(Spot from, Spot to) const {
    if (rules_->is_dish) return true;
    Int3 at = column_of(from);
    const Int3 end = column_of(to);
    if (at == end) return true;
    space::Pool here = pool_of(at);
    while (at != end) {
        const Int3 way = end - at;
        if (std::abs(way.x) >= std::abs(way.y)) {
            at.x += way.x > 0 ? 1 : -1;
        } else {
            at.y += way.y > 0 ? 1 : -1;
        }
        const space::Pool next = pool_of(at);
        if (next.depth() == 0 || next.bottom > here.surface + Fixed::unit) return false;
        here = next;
    }
    return true;
}

Spot Waters::moved(Spot from, Spot by) const {
    for (const Spot part : {by, Spot{by.x, {}}, Spot{{}, by.y}}) {
        const Spot to = within_banks({from.x + part.x, from.y + part.y}, *rules_);
        if (are_joined(from, to)) return to;
    }
    return from;
}

Spot Waters::current_at(Spot spot) const {
    const Int3 column = column_of(spot);
    const space::Pool pool = pool_of(column);
    if (pool.depth() == 0) return {};
    const Vec3 velocity = media_.water().velocity_at({column.x, column.y, Fixed{pool.bottom}.floor()});
    return {velocity.x / rules_->cell_size, velocity.y / rules_->cell_size};
}

std::optional<Spot> Waters::water_in(int x, int y) const {
    const int side = rules_->cell_size;
    const Int3 low{x * side, y * side, 0};
    const auto spot_of = [&](Int3 column) {
        return Spot{Fixed::ratio(2 * column.x + 1, 2 * side), Fixed::ratio(2 * column.y + 1, 2 * side)};
    };
    const Int3 middle = low + Int3{side / 2, side / 2, 0};
    if (rules_->is_dish || pool_of(middle).depth() > 0) return spot_of(middle);
    if (!media_.water().may_reach({low, low + Int3{side - 1, side - 1, top_}})) return std::nullopt;
    // The squares of one colour on a chessboard meet every stream, however narrow.
    for (int north = 0; north < side; ++north) {
        for (int east = north % 2; east < side; east += 2) {
            if (pool_of(low + Int3{east, north, 0}).depth() > 0) return spot_of(low + Int3{east, north, 0});
        }
    }
    return std::nullopt;
}

Fixed Waters::clearness_at(Spot spot) const {
    const Int3 column = column_of(spot);
    const space::Pool pool = pool_of(column);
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
    std::vector<Spot> spots(cells_.size());
    std::vector<Spot> currents(cells_.size());
    for (int cell = 0; cell < rules.cell_count(); ++cell) {
        const std::optional<Spot> spot = waters.water_in(cell % rules.width, cell / rules.width);
        if (!spot) continue;
        spots[cell] = *spot;
        currents[cell] = waters.current_at(*spot);
        cells_[cell] = {.clearness = waters.clearness_at(*spot), .is_wet = true};
        const auto joins = [&](int other) {
            return cells_[other].is_wet &&
                   (waters.are_joined(spots[other], *spot) || waters.are_joined(*spot, spots[other]));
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
