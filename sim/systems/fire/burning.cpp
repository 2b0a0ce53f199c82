#include "sim/systems/fire/burning.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/space/airflow.hpp"
#include "sim/space/edit.hpp"
#include "sim/systems/fire/glow.hpp"
#include "sim/systems/fire/surroundings.hpp"
#include "sim/systems/fire/wind.hpp"

namespace retick::fire {
namespace {

static_assert(air == 0, "air is the least of materials");

constexpr std::size_t leaves_per_task = 16;

struct Cell {
    std::uint16_t heat = 0;
    std::uint16_t burnt = 0;
    std::uint8_t flame = 0;

    friend bool operator==(const Cell&, const Cell&) = default;
};

struct Change {
    int index = 0;
    Cell cell;
};

/// What a step does to one leaf.
struct Outcome {
    std::vector<Change> changes;
    std::vector<terrain::Patch> residues;
    Effects effects;
    int burning = 0;
};

/// A blaze that a leaf must take account of.
struct Exposure {
    ChunkId leaf = 0;
    /// Its index in `Scratch::blazes`.
    std::uint32_t blaze = 0;
    /// From the blaze's leaf.
    Int3 way;
};

struct Scratch {
    std::vector<Blaze> blazes;
    std::vector<Exposure> exposures;
    std::vector<ChunkId> leaves;
    /// Where the exposures of each leaf begin, and then where the last end.
    std::vector<std::size_t> firsts;
    std::vector<Outcome> outcomes;
};

/// One step. It reads only the state before it, so leaves can be taken in any order.
class Step {
public:
    Step(const View& view, const Rules& rules)
        : rules_(&rules),
          is_clearing_(view.number() % clearing_ticks == 0),
          is_smoking_(view.number() % smoke_ticks == 0),
          terrain_(view.read(terrain::material)),
          flame_(view.read(flame)),
          thing_flame_(view.read(thing_flame)),
          heat_(view.read(heat)),
          burnt_(view.read(burnt)),
          surroundings_(view),
          draughts_(view, rules),
          grain_(view.lasting_random("fire.variety")),
          luck_(view.random("fire.dousing")) {}

    bool has_work(ChunkId leaf) const {
        if (holds_any(flame_, leaf) || holds_any(heat_, leaf) || holds_any(thing_flame_, leaf)) return true;
        if (!holds_any(burnt_, leaf)) return false;
        // A half-burnt voxel that is dug away must not pass its loss on to what is put there later.
        const auto materials = terrain_.leaf(leaf);
        const auto steps = burnt_.leaf(leaf);
        for (int index = 0; index < leaf_cells; ++index) {
            if (steps[index] != 0 && !rules_->fuels[materials[index]].can_burn()) return true;
        }
        return false;
    }

    /// Exposes a leaf that has work to its own flames, and likewise the leaves that they may heat.
    void expose(ChunkId leaf, Scratch& scratch) const {
        if (!flame_.field().is_stored(leaf) && !has_work(leaf)) return;
        expose(leaf, flame_.leaf(leaf), scratch);
        if (thing_flame_.field().is_stored(leaf)) expose(leaf, thing_flame_.leaf(leaf), scratch);
    }

    void expose(ChunkId leaf, std::span<const std::uint8_t, leaf_cells> flames, Scratch& scratch) const {
        const auto index = static_cast<std::uint32_t>(scratch.blazes.size());
        const Blaze& blaze = scratch.blazes.emplace_back(flames);
        scratch.exposures.push_back({leaf, index, {}});
        if (!blaze.reaches({})) return;
        const Int3 origin = flame_.layout().origin(leaf);
        neighbourhood.for_each([&](Int3 way) {
            const Int3 corner = origin + way * leaf_side;
            if (!blaze.reaches(way) || way == Int3{} || !flame_.layout().contains(corner)) return;
            const ChunkId next = flame_.layout().leaf_of(corner);
            const std::optional<MaterialId> uniform = terrain_.uniform(next);
            if (!uniform || rules_->fuels[*uniform].can_burn()) scratch.exposures.push_back({next, index, way});
        });
    }

    void run(ChunkId leaf, const Glow& glow, const space::Occupants& solids, Outcome& outcome) const {
        const auto heats = heat_.leaf(leaf);
        const auto steps = burnt_.leaf(leaf);
        const auto flames = flame_.leaf(leaf);
        const auto materials = terrain_.leaf(leaf);
        outcome.changes.clear();
        outcome.residues.clear();
        outcome.effects = {};
        outcome.burning = 0;

        const Int3 origin = flame_.layout().origin(leaf);
        const Box cells{origin, origin + Int3{leaf_side - 1, leaf_side - 1, leaf_side - 1}};
        const Site site{.origin = origin,
                        .materials = materials.data(),
                        .is_whole = flame_.layout().contains(cells.high),
                        .is_near_water = surroundings_.media().water().may_reach(cells.grown(1)),
                        .may_be_wet = weather().may_be_wet(cells),
                        .barriers = barriers_in(solids, cells.grown(1))};
        const auto step_cells = [&](const LeafMask& mask, const auto& rule) {
            for_each_set(mask, [&](int index) {
                const Fuel& fuel = rules_->fuels[materials[index]];
                const Cell before{heats[index], steps[index], flames[index]};
                const Cell after = fuel.can_burn() ? rule(before, fuel, index) : Cell{};
                if (after != before) outcome.changes.push_back({index, after});
            });
        };

        const LeafMask alight = mask_where([=](int index) { return flames[index] != 0; });
        step_cells(alight,
                   [&](Cell cell, const Fuel& fuel, int index) { return burn(cell, fuel, site, index, outcome); });

        const LeafMask near = glow.near_flames();
        LeafMask unlit =
            mask_where([=](int index) { return static_cast<std::uint16_t>(heats[index] | steps[index]) != 0; });
        // Most of what lies near a flame is air, which cannot burn.
        const LeafMask matter = mask_where([=](int index) { return materials[index] != air; });
        for (int x = 0; x < leaf_side; ++x) unlit[x] = (unlit[x] | (near[x] & matter[x])) & ~alight[x];
        // The first voxel that is heated stands for its leaf.
        const Draught* draught = nullptr;
        step_cells(unlit, [&](Cell cell, const Fuel& fuel, int index) {
            if ((near[index / slice_cells] >> index % slice_cells & 1) == 0) return warm(cell, fuel, site, index, 0);
            if (draught == nullptr) draught = &draught_at(origin + Layout::offset_in_leaf(index));
            return warm(cell, fuel, site, index, falling_on(glow, *draught, site, index));
        });
    }

private:
    /// What all the voxels of a leaf share.
    struct Site {
        Int3 origin;
        const MaterialId* materials = nullptr;
        /// Whether all of the leaf lies in the world.
        bool is_whole = false;
        // Each is false where there is no need to look.
        bool is_near_water = false;
        bool may_be_wet = false;
        /// The things in and beside it that smother what they lie on, and stand in the way of heat.
        std::vector<const space::Occupant*> barriers;

        bool is_covered(Int3 voxel) const {
            return std::ranges::any_of(
                barriers, [&](const space::Occupant* thing) { return thing->contains(Vec3::centre_of(voxel)); });
        }
    };

    static std::vector<const space::Occupant*> barriers_in(const space::Occupants& solids, const Box& cells) {
        if (!solids.has_solids()) return {};
        std::vector<const space::Occupant*> found = solids.in(space::Aabb::of(cells));
        std::erase_if(found, [](const space::Occupant* thing) { return !space::is_barrier(*thing); });
        return found;
    }

    const Draught& draught_at(Int3 voxel) const {
        const Int3 vent = vent_of(voxel);
        const bool is_calm = !surroundings_.ground().is_solid(vent) && draughts_.wind.is_indoors(Vec3::centre_of(vent));
        return is_calm ? draughts_.calm : draughts_.open;
    }

    std::int32_t falling_on(const Glow& glow, const Draught& draught, const Site& site, int index) const {
        const Int3 offset = Layout::offset_in_leaf(index);
        const Int3 voxel = site.origin + offset;
        if (site.is_covered(voxel)) return 0;
        const auto is_open = [&](Int3 way) {
            return rules_->lets_heat_by(terrain_.at(voxel + way), site.materials[index]) &&
                   !site.is_covered(voxel + way);
        };
        return glow.falling_on(offset, draught) - glow.screened(offset, draught, is_open);
    }

    /// Where the smoke of a voxel comes out.
    Int3 vent_of(Int3 voxel) const {
        if (!surroundings_.ground().is_solid(voxel)) return voxel;
        for (const Int3 face : space::face_steps) {
            if (surroundings_.ground().is_open(voxel + face)) return voxel + face;
        }
        return voxel;
    }

    const space::AirMedium& weather() const { return surroundings_.media().air(); }

    Fixed wetness_at(const Site& site, Int3 voxel) const {
        if (!site.may_be_wet) return {};
        Fixed wettest = weather().wetness_of(voxel);
        if (!surroundings_.ground().is_solid(voxel)) return wettest;
        // Rain is driven against a wall, and what lands on top runs down every side that has no eave.
        bool has_bare_side = false;
        for (const Int3 face : space::face_steps) {
            if (face.z != 0 || !surroundings_.is_air(voxel + face)) continue;
            wettest = std::max(wettest, weather().wetness_of(voxel + face));
            has_bare_side = has_bare_side || !weather().is_sheltered(voxel + face);
        }
        const Int3 top{voxel.x, voxel.y, weather().shelter_height(voxel.x, voxel.y)};
        return has_bare_side ? std::max(wettest, weather().wetness_of(top)) : wettest;
    }

    bool touches_air(const Site& site, int index) const {
        const Int3 offset = Layout::offset_in_leaf(index);
        if (!site.is_whole || !Box::of_size({leaf_side, leaf_side, leaf_side}).grown(-1).contains(offset))
            return surroundings_.touches_air(site.origin + offset);
        const MaterialId* const cell = site.materials + index;
        return std::min({cell[1], cell[-1], cell[leaf_side], cell[-leaf_side], cell[slice_cells],
                         cell[-slice_cells]}) == air;
    }

    Cell burn(Cell cell, const Fuel& fuel, const Site& site, int index, Outcome& outcome) const {
        const Int3 voxel = site.origin + Layout::offset_in_leaf(index);
        ++outcome.burning;
        if (cell.burnt >= fuel.steps) {
            if (!is_clearing_) return {cell.heat, cell.burnt, embers};
            outcome.residues.push_back({{voxel, voxel}, {fuel.residue}});
            if (fuel.blast > Decimal()) outcome.effects.charges.push_back({Vec3::centre_of(voxel), fuel.blast});
            return {};
        }
        // Wetness is dear to find, and matters only to a voxel whose luck would put it out if it were soaked.
        const Fixed luck = site.may_be_wet ? luck_.at(voxel).share() : rules_->dousing;
        const bool is_doused = luck < rules_->dousing && luck < rules_->dousing * wetness_at(site, voxel);
        const std::optional<Int3> water = site.is_near_water ? surroundings_.water_at(voxel) : std::nullopt;
        if (is_doused || water) {
            outcome.effects.quenched.push_back({water ? *water : vent_of(voxel), cell.flame});
            return {.burnt = cell.burnt};
        }
        ++cell.burnt;
        cell.flame = fuel.flame_after(cell.burnt);
        if (is_smoking_ && cell.flame > embers)
            outcome.effects.smoke.push_back({vent_of(voxel), cell.flame * fuel.smoke / full_flame});
        return cell;
    }

    Cell warm(Cell cell, const Fuel& fuel, const Site& site, int index, std::int32_t falling) const {
        const Int3 voxel = site.origin + Layout::offset_in_leaf(index);
        if (falling == 0 && cell.heat == 0) return cell;
        // The last plank of a dam grows hot behind the one that burns, and catches once that has gone.
        const auto is_dry = [&](Int3 side) { return surroundings_.is_air(side) || flame_.at(side) != 0; };
        if (site.is_near_water && surroundings_.water_at(voxel, is_dry)) return {.burnt = cell.burnt};

        cell.heat =
            rules_->heated(cell.heat, fuel, falling, grain_.at(voxel), falling > 0 ? wetness_at(site, voxel) : Fixed{});
        if (cell.heat >= ignition_heat && touches_air(site, index) &&
            !(site.is_near_water && surroundings_.water_at(voxel)))
            cell.flame = fuel.flame_after(cell.burnt);
        return cell;
    }

    const Rules* rules_;
    bool is_clearing_;
    bool is_smoking_;
    Grid3<MaterialId>::Reader terrain_;
    Grid3<std::uint8_t>::Reader flame_;
    Grid3<std::uint8_t>::Reader thing_flame_;
    Grid3<std::uint16_t>::Reader heat_;
    Grid3<std::uint16_t>::Reader burnt_;
    Surroundings surroundings_;
    Draughts draughts_;
    Random grain_;
    Random luck_;
};

/// Writes one part of the changed cells, and stamps the leaf only if that part differs.
template <class Writer, class Part>
void write_changes(const Writer& grid, ChunkId leaf, std::span<const Change> changes, Part Cell::*part) {
    const auto before = grid.leaf(leaf);
    auto change = std::ranges::find_if(changes, [&](const Change& one) { return before[one.index] != one.cell.*part; });
    if (change == changes.end()) return;
    const auto cells = grid.edit(leaf);
    Part left = 0;
    for (; change != changes.end(); ++change) left |= cells[change->index] = change->cell.*part;
    if (left == 0) grid.compact(leaf);
}

/// Sorts the exposures, and lists their leaves.
void group_by_leaf(Scratch& scratch) {
    std::ranges::sort(scratch.exposures, {}, &Exposure::leaf);  // hazard-ok: a glow is the same in any order
    scratch.leaves.clear();
    scratch.firsts.clear();
    for (std::size_t index = 0; index < scratch.exposures.size(); ++index) {
        if (index > 0 && scratch.exposures[index].leaf == scratch.leaves.back()) continue;
        scratch.leaves.push_back(scratch.exposures[index].leaf);
        scratch.firsts.push_back(index);
    }
    scratch.firsts.push_back(scratch.exposures.size());
}

void apply(Tick& tick, std::span<const ChunkId> leaves, std::span<const Outcome> outcomes, Effects& effects) {
    const auto heats = tick.write(heat);
    const auto steps = tick.write(burnt);
    const auto flames = tick.write(flame);
    terrain::Edit edit{.cause = terrain::Cause::burn};
    std::int64_t burning = 0;
    for (std::size_t index = 0; index < leaves.size(); ++index) {
        const Outcome& outcome = outcomes[index];
        write_changes(heats, leaves[index], outcome.changes, &Cell::heat);
        write_changes(steps, leaves[index], outcome.changes, &Cell::burnt);
        write_changes(flames, leaves[index], outcome.changes, &Cell::flame);
        edit.patches.insert(edit.patches.end(), outcome.residues.begin(), outcome.residues.end());
        effects.join(outcome.effects);
        burning += outcome.burning;
    }
    tick.count("leaves_awake", std::ssize(leaves));
    tick.count("voxels_burning", burning);
    if (!edit.patches.empty()) tick.send(std::move(edit));
}

}  // namespace

Burning::Burning(Setup& setup, const Rules& rules)
    : rules_(&rules),
      warm_(setup.sleeps({.chunks_of = flame, .watches = {flame, thing_flame, heat, burnt, terrain::material}})) {
    setup.owns(flame, "How hard each voxel burns: 0 if it does not, 1 for embers, and 255 at most");
    setup.owns(heat, "The heat in each voxel that can burn, which catches at 16384");
    setup.owns(burnt, "The fuel that each voxel has used, in steps of 1/30 s");
}

void Burning::step(Tick& tick, Effects& effects) const {
    const Step step(tick, *rules_);
    const std::span<const ChunkId> awake = tick.awake(warm_, [&](ChunkId leaf) { return step.has_work(leaf); });
    auto& scratch = tick.cache<Scratch>();
    scratch.blazes.clear();
    scratch.exposures.clear();
    for (const ChunkId leaf : awake) step.expose(leaf, scratch);
    if (scratch.exposures.empty()) return;
    group_by_leaf(scratch);
    const space::Occupants solids(tick, [](const space::OccupantKind& kind) { return kind.can_be_solid; });

    const std::vector<ChunkId>& leaves = scratch.leaves;
    scratch.outcomes.resize(std::max(scratch.outcomes.size(), leaves.size()));
    const auto run = [&](std::size_t index) {
        Glow glow;
        for (std::size_t next = scratch.firsts[index]; next < scratch.firsts[index + 1]; ++next)
            glow.add(scratch.blazes[scratch.exposures[next].blaze], scratch.exposures[next].way);
        step.run(leaves[index], glow, solids, scratch.outcomes[index]);
    };
    tick.parallel_for(leaves.size(), run, leaves_per_task);
    apply(tick, leaves, scratch.outcomes, effects);
}

}  // namespace retick::fire
