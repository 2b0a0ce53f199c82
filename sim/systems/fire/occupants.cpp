#include "sim/systems/fire/occupants.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/engine/state/draft.hpp"
#include "sim/systems/fire/combustion.hpp"
#include "sim/systems/fire/inheritance.hpp"

namespace retick::fire {
namespace {

constexpr std::uint32_t thing_slots = 1U << 21;
constexpr std::size_t things_per_task = 16;
/// A shape with more cells than this is no creature's, and is not searched for fuel.
constexpr std::int64_t creature_cells_max = 1 << 15;

using Works = std::map<space::OccupantId, ThingWork>;

ThingWork& work_for(const View& view, const space::Occupant& occupant, Works& works) {
    ThingWork& work = works[occupant.id];
    if (work.occupant != nullptr) return work;
    work.occupant = &occupant;
    work.before = cells_of(view, occupant.id);
    work.takes_burns = std::ranges::any_of(space::occupant_kinds(view), [&](const space::OccupantKind& kind) {
        return occupant.id.is_in(kind.table) && kind.takes_burns;
    });
    return work;
}

/// Calls `visit(Int3 voxel, int flame)` for the voxels of the world that a thing's burning cells fill.
template <class Visit>
void for_each_own_flame(const ThingWork& work, const Visit& visit) {
    const Lattice lattice(*work.occupant);
    // A spark is less of a fire than a burning voxel is.
    const Fixed share = lattice.is_single() ? std::min(lattice.side, Fixed::whole(1)) : Fixed::whole(1);
    const Vec3 half = Vec3::all(std::clamp((lattice.side - Fixed::whole(1)) / 2, Fixed{}, Fixed::whole(8)));
    for (const ThingCell& cell : work.before) {
        if (cell.flame == 0) continue;
        const Vec3 middle = lattice.middle_of(cell.at());
        const int strength = embers + (share * (cell.flame - embers)).round();
        Box{(middle - half).cell(), (middle + half).cell()}.for_each([&](Int3 voxel) { visit(voxel, strength); });
    }
}

void lay_flames(Tick& tick, Works& works) {
    const auto grid = tick.write(thing_flame);
    std::map<ChunkId, LeafDraft<std::uint8_t>> drafts;
    for (const ChunkId leaf : grid.field().stored_chunks()) drafts[leaf] = {};
    for (auto& entry : works) {
        ThingWork& work = entry.second;
        for_each_own_flame(work, [&](Int3 voxel, int strength) {
            if (!grid.layout().contains(voxel)) return;
            std::uint8_t& held = drafts[grid.layout().leaf_of(voxel)][Layout::index_in_leaf(voxel)];
            held = std::max(held, static_cast<std::uint8_t>(strength));
            work.own_flames.push_back(voxel);
        });
        std::ranges::stable_sort(work.own_flames);
    }
    for (const auto& [leaf, draft] : drafts) commit(grid, leaf, draft);
}

/// The things that are in or beside a leaf that burns.
std::map<space::OccupantId, const space::Occupant*> near_flames(const View& view, const space::Occupants& occupants) {
    std::map<space::OccupantId, const space::Occupant*> found;
    for (const auto& grid : {view.read(flame), view.read(thing_flame)}) {
        for (const ChunkId leaf : grid.field().stored_chunks()) {
            const auto near = occupants.in(space::Aabb::of(grid.layout().cells(leaf).grown(1)));
            if (near.empty() || !holds_any(grid, leaf)) continue;
            for (const space::Occupant* occupant : near) found.emplace(occupant->id, occupant);
        }
    }
    return found;
}

bool may_burn(const Rules& rules, const space::Occupant& occupant) {
    if (rules.loose_fuels[occupant.material].can_burn()) return true;
    if (!occupant.shape) return false;
    bool has_fuel = occupant.shape->cells.volume() > creature_cells_max;
    if (has_fuel) return true;
    occupant.shape->cells.for_each(
        [&](Int3 cell) { has_fuel = has_fuel || rules.loose_fuels[occupant.shape->at(cell).material].can_burn(); });
    return has_fuel;
}

/// Tells a thing that cannot burn of the strongest flame that it touches.
void scorch(Tick& tick, const Rules& rules, const space::Occupant& occupant) {
    int strongest = 0;
    for (const auto& grid : {tick.read(flame), tick.read(thing_flame)}) {
        for_each_flame_in(grid, occupant.bounds.grown(Fixed::ratio(1, 4)).cells(),
                          [&](Int3 /*voxel*/, int strength) { strongest = std::max(strongest, strength); });
    }
    if (strongest > embers && !may_burn(rules, occupant))
        tick.send(space::Heat{.amount = Fixed::ratio(strongest, full_flame), .target = occupant.id});
}

void forget_the_gone(Tick& tick, const space::Occupants& occupants) {
    const auto rows = tick.write(things);
    for (const RowId id : rows.ids()) {
        if (occupants.find(rows.find(id)->occupant) == nullptr) rows.erase(id);
    }
}

void finish(Tick& tick, ThingWork& work, Effects& effects) {
    if (work.has_burnt_out) work.after.clear();
    if (!work.before.empty() || !work.after.empty()) store_cells(tick, *work.occupant, work.after);
    if (work.has_burnt_out || !work.spent.empty()) tick.send(space::Burn{work.occupant->id, std::move(work.spent)});
    effects.join(work.effects);
}

bool has_fire(const View& view) {
    return !rows_by<WarmThings>(view).empty() || !view.read(flame).field().stored_chunks().empty() ||
           !view.read(thing_flame).field().stored_chunks().empty();
}

}  // namespace

void declare_things(Setup& setup, const Rules& rules) {
    setup.owns(things, "The things of any system that are warm or charred, and where they were",
               {.slots = thing_slots});
    setup.owns(thing_cells, "The heat, used fuel, flame and material of their cells", {.rows_of = things});
    setup.owns(thing_flame, "How hard things burn in each voxel, as in fire.flame");
    follow_hand_overs(setup, rules);
}

void step_things(Tick& tick, const Rules& rules, Effects& effects) {
    const bool is_tidying = tick.number() % clearing_ticks == 0 && !rows_by<ThingsByOccupant>(tick).empty();
    if (space::occupant_kinds(tick).empty() || !(is_tidying || has_fire(tick))) return;
    const Draughts draughts(tick, rules);
    const space::Occupants occupants(tick);
    follow_fragments(tick, occupants);
    if (is_tidying) forget_the_gone(tick, occupants);

    Works works;
    for (const RowId id : rows_by<WarmThings>(tick).all())
        work_for(tick, *occupants.find(tick.read(things).find(id)->occupant), works);
    lay_flames(tick, works);
    for (const auto& [id, occupant] : near_flames(tick, occupants)) {
        if (occupant->shape || rules.loose_fuels[occupant->material].can_burn()) work_for(tick, *occupant, works);
        if (tick.number() % smoke_ticks == 0) scorch(tick, rules, *occupant);
    }
    if (works.empty()) return;
    tick.count("things_awake", std::ssize(works));

    std::vector<ThingWork*> list;
    for (auto& [id, work] : works) list.push_back(&work);
    const Surroundings surroundings(tick);
    tick.parallel_for(
        list.size(), [&](std::size_t index) { burn_thing(tick, rules, surroundings, draughts, *list[index]); },
        things_per_task);
    for (ThingWork* work : list) finish(tick, *work, effects);
}

}  // namespace retick::fire
