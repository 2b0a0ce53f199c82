#include "sim/systems/fire/combustion.hpp"

#include <algorithm>
#include <map>

#include "sim/engine/state/draft.hpp"

namespace retick::fire {
namespace {

/// A flame is followed towards a thing in at most so many strides to a voxel, which finds the skin of the finest body.
constexpr int strides_max = 4;

class Combustion {
public:
    Combustion(const View& view, const Rules& rules, const Surroundings& surroundings, ThingWork& work)
        : view_(view),
          rules_(rules),
          surroundings_(surroundings),
          work_(work),
          figure_(*work.occupant, work.before, surroundings),
          lattice_(figure_.lattice()),
          key_(static_cast<std::int64_t>(ThingsByOccupant::key_of(work.occupant->id))),
          is_raining_(surroundings.media().air().rain().raw > 0) {}

    void run(const Draughts& draughts) {
        const space::Aabb& bounds = work_.occupant->bounds;
        const bool is_calm = draughts.wind.is_indoors({bounds.middle().x, bounds.middle().y, bounds.high.z});
        if (!lattice_.is_single()) feel_own_flames(is_calm ? Vec3{} : draughts.wind.in_the_open());
        if (!lattice_.is_single() || !figure_.is_lit(lattice_.cells.low))
            feel_other_flames(is_calm ? draughts.calm : draughts.open);
        for (const ThingCell& cell : work_.before) {
            const auto heated = falling_.extract(cell.at());
            step(cell, heated.empty() ? 0 : heated.mapped());
        }
        const std::ptrdiff_t old_count = std::ssize(work_.after);
        for (const auto& [place, falling] : falling_) step(ThingCell::of(place, figure_.at(place)), falling);
        std::ranges::inplace_merge(work_.after, work_.after.begin() + old_count, {}, &ThingCell::at);
        work_.has_burnt_out = !lattice_.has_shape() && work_.takes_burns && is_mostly_gone();
    }

private:
    bool can_catch(Int3 cell) { return rules_.loose_fuels[figure_.at(cell)].can_burn() && !figure_.is_lit(cell); }

    /// The same sum as the terrain's, over the leaves of the thing's own grid.
    void feel_own_flames(Vec3 wind) {
        std::map<Int3, LeafDraft<std::uint8_t>> flames;
        for (const ThingCell& cell : work_.before) {
            const Int3 at = cell.at();
            if (cell.flame > embers) flames[{at.x >> 3, at.y >> 3, at.z >> 3}][Layout::index_in_leaf(at)] = cell.flame;
        }
        if (flames.empty()) return;
        std::map<Int3, Glow> glows;
        for (const auto& entry : flames) {
            const Blaze blaze(entry.second);
            neighbourhood.for_each([&](Int3 way) {
                if (blaze.reaches(way)) glows[entry.first + way].add(blaze, way);
            });
        }
        const space::Pose axes = lattice_.pose.at({});
        const Draught draught(rules_, axes.local(wind), axes.local(Vec3::along(2)));
        for (const auto& entry : glows) {
            for_each_set(entry.second.near_flames(), [&](int index) {
                const Int3 offset = Layout::offset_in_leaf(index);
                const Int3 cell = entry.first * leaf_side + offset;
                if (!can_catch(cell)) return;
                const auto is_open = [&](Int3 way) {
                    return rules_.lets_heat_by(figure_.at(cell + way), figure_.at(cell));
                };
                falling_[cell] +=
                    entry.second.falling_on(offset, draught) - entry.second.screened(offset, draught, is_open);
            });
        }
    }

    void feel_other_flames(const Draught& draught) {
        const Box near = work_.occupant->bounds.cells().grown(1);
        for_each_flame_in(view_.read(flame), near, [&](Int3 voxel, int strength) { feel(voxel, strength, draught); });
        for_each_flame_in(view_.read(thing_flame), near, [&](Int3 voxel, int strength) {
            if (!std::ranges::binary_search(work_.own_flames, voxel)) feel(voxel, strength, draught);
        });
    }

    /// A flame in a voxel of the world heats the first cell that lies each way from it.
    void feel(Int3 voxel, int strength, const Draught& draught) {
        if (strength <= embers) return;
        const auto is_open = [&](Int3 way) { return !surroundings_.ground().is_solid(voxel + way); };
        neighbourhood.for_each([&](Int3 way) {
            const std::optional<Int3> cell = cell_towards(voxel, way);
            if (cell && can_catch(*cell) && is_linked(way, is_open))
                falling_[*cell] += (strength - embers) * draught.weight(way);
        });
    }

    std::optional<Int3> cell_towards(Int3 voxel, Int3 way) {
        const space::Aabb& bounds = work_.occupant->bounds;
        if (lattice_.is_single())
            return bounds.middle().cell() == voxel + way ? std::optional(lattice_.cells.low) : std::nullopt;
        const int strides = std::min(divide_up(Fixed::unit, lattice_.side.raw), strides_max);
        for (int stride = 1; stride <= strides; ++stride) {
            const Vec3 point = Vec3::centre_of(voxel) + Vec3::corner_of(way) * stride / strides;
            if (!bounds.contains(point)) continue;
            const Int3 cell = lattice_.cell_at(point);
            if (figure_.at(cell) != air) return cell;
        }
        return std::nullopt;
    }

    void step(ThingCell cell, std::int32_t falling) {
        const Fuel fuel = rules_.loose_fuels[cell.material].at_size(lattice_.side);
        if (!fuel.can_burn()) {
            cell = ThingCell::of(cell.at(), cell.material);
        } else if (cell.flame != 0) {
            burn(cell, fuel);
        } else if (falling > 0 || cell.heat != 0) {
            warm(cell, fuel, falling);
        }
        const bool is_replaced = !work_.spent.empty() && work_.spent.back().cell == cell.at();
        if (cell.is_warm() || cell.burnt != 0 || (!is_replaced && cell.material != lattice_.at(cell.at())))
            work_.after.push_back(cell);
    }

    void warm(ThingCell& cell, const Fuel& fuel, std::int32_t falling) {
        const Airing airing = figure_.airing_of(cell.at());
        const Random grain = view_.lasting_random("fire.variety").with(key_).at(cell.at());
        cell.heat =
            airing.is_cooled ? std::uint16_t{0} : rules_.heated(cell.heat, fuel, falling, grain, airing.wetness);
        if (cell.heat >= ignition_heat && airing.has_air && !airing.water) cell.flame = fuel.flame_after(cell.burnt);
    }

    void burn(ThingCell& cell, const Fuel& fuel) {
        if (cell.burnt >= fuel.steps) {
            cell.flame = embers;
            if (view_.number() % clearing_ticks == 0) clear(cell, fuel);
            return;
        }
        const Fixed face = std::min(lattice_.side * lattice_.side, Fixed::whole(64));
        if (const std::optional<Int3> water = dousing_of(cell.at())) {
            work_.effects.quenched.push_back({*water, (face * cell.flame).round()});
            cell.heat = cell.flame = 0;
            return;
        }
        ++cell.burnt;
        cell.flame = fuel.flame_after(cell.burnt);
        if (view_.number() % smoke_ticks != 0) return;
        const std::int64_t made = multiply_shift(fuel.smoke * cell.flame / full_flame, face.raw, Fixed::fraction_bits);
        work_.effects.smoke.push_back({lattice_.middle_of(cell.at()).cell(), static_cast<std::int32_t>(made)});
    }

    /// The voxel of the water or the rain that puts a cell out in this step.
    std::optional<Int3> dousing_of(Int3 cell) {
        if (!figure_.may_be_doused()) return std::nullopt;
        const Airing airing = figure_.airing_of(cell);
        if (airing.water || !is_raining_) return airing.water;
        const bool is_doused = view_.random("fire.dousing").with(key_).at(cell).chance(rules_.dousing * airing.wetness);
        return is_doused ? std::optional(airing.wettest) : std::nullopt;
    }

    /// A spent cell becomes its residue, which glows on if it can.
    void clear(ThingCell& cell, const Fuel& fuel) {
        const Int3 at = cell.at();
        if (fuel.blast > Decimal()) {
            const Decimal side = Decimal::of(lattice_.side);
            work_.effects.charges.push_back({lattice_.middle_of(at), fuel.blast * side * side * side});
        }
        work_.effects.ash.push_back({lattice_.middle_of(at).cell(), cell.material, lattice_.side});
        if (work_.takes_burns && lattice_.has_shape()) work_.spent.push_back({at, {fuel.residue}});
        cell = ThingCell::of(at, fuel.residue);
        const Fuel next = rules_.loose_fuels[fuel.residue].at_size(lattice_.side);
        if (next.can_burn()) cell.flame = next.flame_after(0);
    }

    bool is_mostly_gone() const {
        const std::int64_t spent = std::ranges::count_if(
            work_.after, [&](const ThingCell& cell) { return !rules_.loose_fuels[cell.material].can_burn(); });
        return 4 * spent >= 3 * (lattice_.cells.volume() - lattice_.cells.grown(-1).volume());
    }

    const View& view_;
    const Rules& rules_;
    const Surroundings& surroundings_;
    ThingWork& work_;
    Figure figure_;
    const Lattice& lattice_;
    std::int64_t key_;
    bool is_raining_;
    /// The sum of the flames around each cell that can catch, each times its weight.
    std::map<Int3, std::int32_t> falling_;
};

}  // namespace

void burn_thing(const View& view, const Rules& rules, const Surroundings& surroundings, const Draughts& draughts,
                ThingWork& work) {
    Combustion(view, rules, surroundings, work).run(draughts);
}

}  // namespace retick::fire
