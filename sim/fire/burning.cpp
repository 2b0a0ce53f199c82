#include "sim/fire/burning.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "sim/fire/glow.hpp"
#include "sim/fire/surroundings.hpp"
#include "sim/sky/fields.hpp"
#include "sim/terrain/events.hpp"
#include "sim/water/presence.hpp"

namespace retick::fire {
namespace {

static_assert(clearing_ticks % period == 0);

/// A voxel that has no air yet keeps enough to catch when what covers it has burnt away.
constexpr std::int64_t heat_max = ignition_heat * 3 / 2;
constexpr std::size_t leaves_per_task = 16;

struct Cell {
    std::uint16_t heat = 0;
    std::uint16_t burnt = 0;
    std::uint8_t flame = 0;
};

/// What a step does to one leaf.
struct Outcome {
    LeafDraft<std::uint16_t> heat;
    LeafDraft<std::uint16_t> burnt;
    LeafDraft<std::uint8_t> flame;
    std::vector<terrain::Patch> residues;
    int burning = 0;
};

struct Scratch {
    std::vector<ChunkId> leaves;
    std::vector<Outcome> outcomes;
};

/// One step. It reads only the state before it, so leaves can be taken in any order.
class Step {
public:
    Step(const View& view, const Rules& rules)
        : rules_(&rules),
          is_clearing_(view.number() % clearing_ticks == 0),
          terrain_(view.read(terrain::material)),
          flame_(view.read(flame)),
          heat_(view.read(heat)),
          burnt_(view.read(burnt)),
          surroundings_(view),
          cover_(view),
          presence_(view),
          draught_(rules, view.read(sky::weather).wind),
          grain_(view.lasting_random("fire.variety")),
          luck_(view.random("fire.dousing")) {}

    bool has_work(ChunkId leaf) const {
        if (holds_any(flame_, leaf) || holds_any(heat_, leaf)) return true;
        if (!holds_any(burnt_, leaf)) return false;
        // A half-burnt voxel that is dug away must not pass its loss on to what is put there later.
        const auto materials = terrain_.leaf(leaf);
        const auto steps = burnt_.leaf(leaf);
        for (int index = 0; index < leaf_cells; ++index) {
            if (steps[index] != 0 && !rules_->fuels[materials[index]].can_burn()) return true;
        }
        return false;
    }

    /// Adds a leaf that has work, and the leaves that its flames may heat.
    void add_with_neighbours(ChunkId leaf, std::vector<ChunkId>& leaves) const {
        if (!flame_.field().is_stored(leaf) && !has_work(leaf)) return;
        leaves.push_back(leaf);
        const Int3 origin = flame_.layout().origin(leaf);
        const auto flames = flame_.leaf(leaf);
        Box lit;
        for (int first = 0; first < leaf_cells; first += leaf_side) {
            const unsigned bits = bits_of_column(flames, first);
            if (bits == 0) continue;
            const Int3 foot = origin + Layout::offset_in_leaf(first);
            lit = lit.joined({foot + Int3{0, 0, std::countr_zero(bits)},
                              foot + Int3{0, 0, static_cast<int>(std::bit_width(bits)) - 1}});
        }
        if (lit.empty()) return;
        flame_.layout().for_each_chunk(lit.grown(1), [&](ChunkId next) {
            const std::optional<MaterialId> uniform = terrain_.uniform(next);
            if (next != leaf && (!uniform || rules_->fuels[*uniform].can_burn())) leaves.push_back(next);
        });
    }

    void run(ChunkId leaf, Outcome& outcome) const {
        const auto heats = heat_.leaf(leaf);
        const auto steps = burnt_.leaf(leaf);
        const auto flames = flame_.leaf(leaf);
        load_draft(heat_, leaf, outcome.heat);
        load_draft(burnt_, leaf, outcome.burnt);
        load_draft(flame_, leaf, outcome.flame);
        outcome.residues.clear();
        outcome.burning = 0;

        const Int3 origin = flame_.layout().origin(leaf);
        const auto materials = terrain_.leaf(leaf);
        const Site site{origin, Glow(flame_, origin), is_near_water(origin)};
        for (int first = 0; first < leaf_cells; first += leaf_side) {
            const Int3 foot = Layout::offset_in_leaf(first);
            unsigned bits = site.glow.near_flames(foot.x, foot.y) | bits_of_column(heats, first) |
                            bits_of_column(steps, first) | bits_of_column(flames, first);
            for (; bits != 0; bits &= bits - 1) {
                const int index = first + std::countr_zero(bits);
                const Fuel& fuel = rules_->fuels[materials[index]];
                Cell cell;
                if (fuel.can_burn()) {
                    cell = {heats[index], steps[index], flames[index]};
                    const Int3 offset = Layout::offset_in_leaf(index);
                    cell = cell.flame != 0 ? burn(cell, fuel, site, offset, outcome) : warm(cell, fuel, site, offset);
                }
                outcome.heat[index] = cell.heat;
                outcome.burnt[index] = cell.burnt;
                outcome.flame[index] = cell.flame;
            }
        }
    }

private:
    /// What all the voxels of a leaf share.
    struct Site {
        Int3 origin;
        Glow glow;
        bool is_near_water = false;
    };

    bool is_near_water(Int3 origin) const {
        bool found = false;
        const Box around{{origin.x - 1, origin.y - 1, 0}, {origin.x + leaf_side, origin.y + leaf_side, 0}};
        for (int y = std::max(0, around.low.y) / tile_side; y <= around.high.y / tile_side; ++y) {
            for (int x = std::max(0, around.low.x) / tile_side; x <= around.high.x / tile_side; ++x) {
                found = found || presence_.is_in_tile_of(x * tile_side, y * tile_side);
            }
        }
        return found;
    }

    Cell burn(Cell cell, const Fuel& fuel, const Site& site, Int3 offset, Outcome& outcome) const {
        const Int3 voxel = site.origin + offset;
        ++outcome.burning;
        if (cell.burnt >= fuel.steps) {
            if (!is_clearing_) return {cell.heat, cell.burnt, embers};
            outcome.residues.push_back({{voxel, voxel}, {fuel.residue}});
            return {};
        }
        const Fixed wetness = cover_.wetness_of(voxel);
        const bool is_doused = wetness.raw > 0 && luck_.at(voxel).chance(rules_->dousing * wetness);
        if (is_doused || (site.is_near_water && surroundings_.is_in_water(voxel))) return {.burnt = cell.burnt};
        ++cell.burnt;
        cell.flame = fuel.flame_after(cell.burnt);
        return cell;
    }

    Cell warm(Cell cell, const Fuel& fuel, const Site& site, Int3 offset) const {
        const Int3 voxel = site.origin + offset;
        const std::int32_t falling = site.glow.falling_on(offset, draught_);
        if (falling == 0 && cell.heat == 0) return cell;
        if (site.is_near_water && surroundings_.is_in_water(voxel)) return {.burnt = cell.burnt};

        std::int64_t gain = 0;
        if (falling > 0) {
            const Fixed kind = Fixed::whole(1) + grain_.at(voxel).between(-rules_->variety, rules_->variety);
            const Fixed dryness = Fixed::whole(1) - cover_.wetness_of(voxel);
            gain = multiply_shift(fuel.uptake, std::int64_t{falling} * (kind * dryness).raw,
                                  2 * Fixed::fraction_bits + Draught::weight_bits);
        }
        cell.heat =
            static_cast<std::uint16_t>(std::clamp<std::int64_t>(cell.heat + gain - rules_->cooling, 0, heat_max));
        if (cell.heat >= ignition_heat && surroundings_.touches_air(voxel)) cell.flame = fuel.flame_after(cell.burnt);
        return cell;
    }

    const Rules* rules_;
    bool is_clearing_;
    Grid3<MaterialId>::Reader terrain_;
    Grid3<std::uint8_t>::Reader flame_;
    Grid3<std::uint16_t>::Reader heat_;
    Grid3<std::uint16_t>::Reader burnt_;
    Surroundings surroundings_;
    sky::Cover cover_;
    water::Presence presence_;
    Draught draught_;
    Random grain_;
    Random luck_;
};

void apply(Tick& tick, std::span<const ChunkId> leaves, std::span<const Outcome> outcomes) {
    const auto heats = tick.write(heat);
    const auto steps = tick.write(burnt);
    const auto flames = tick.write(flame);
    terrain::Edit edit{.cause = terrain::Cause::burn};
    std::int64_t burning = 0;
    for (std::size_t index = 0; index < leaves.size(); ++index) {
        const Outcome& outcome = outcomes[index];
        commit(heats, leaves[index], outcome.heat);
        commit(steps, leaves[index], outcome.burnt);
        commit(flames, leaves[index], outcome.flame);
        edit.patches.insert(edit.patches.end(), outcome.residues.begin(), outcome.residues.end());
        burning += outcome.burning;
    }
    tick.count("leaves_awake", std::ssize(leaves));
    tick.count("voxels_burning", burning);
    if (!edit.patches.empty()) tick.send(std::move(edit));
}

}  // namespace

Burning::Burning(Setup& setup, const Rules& rules)
    : rules_(&rules), warm_(setup.sleeps({.chunks_of = flame, .watches = {flame, heat, burnt, terrain::material}})) {
    setup.owns(flame, "How hard each voxel burns: 0 if it does not, 1 for embers, and 255 at most");
    setup.owns(heat, "The heat in each voxel that can burn, which catches at 16384");
    setup.owns(burnt, "The fuel that each voxel has used, in steps of 1/30 s");
}

std::span<const ChunkId> Burning::step(Tick& tick) const {
    const Step step(tick, *rules_);
    const std::span<const ChunkId> awake = tick.awake(warm_, [&](ChunkId leaf) { return step.has_work(leaf); });
    auto& scratch = tick.cache<Scratch>();
    std::vector<ChunkId>& leaves = scratch.leaves;
    leaves.clear();
    for (const ChunkId leaf : awake) step.add_with_neighbours(leaf, leaves);
    if (leaves.empty()) return {};
    std::ranges::stable_sort(leaves);
    leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());

    scratch.outcomes.resize(std::max(scratch.outcomes.size(), leaves.size()));
    tick.parallel_for(
        leaves.size(), [&](std::size_t index) { step.run(leaves[index], scratch.outcomes[index]); }, leaves_per_task);
    apply(tick, leaves, scratch.outcomes);
    return leaves;
}

}  // namespace retick::fire
