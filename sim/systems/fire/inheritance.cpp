#include "sim/systems/fire/inheritance.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "sim/space/hand_overs.hpp"
#include "sim/systems/fire/figure.hpp"

namespace retick::fire {
namespace {

/// In voxels: no heir is looked for further off than this.
constexpr Fixed heir_reach_max = Fixed::whole(12);

/// A cell or a voxel whose matter has gone to another owner.
struct Orphan {
    ThingCell cell;
    /// Nothing for terrain.
    space::OccupantId from;
    Fixed side = Fixed::whole(1);
    /// Where it was last seen, and how far it may have got since, in voxels.
    Vec3 at;
    Fixed reach;
};

Orphan orphan_of(const Thing& thing, const ThingCell& cell) {
    const Fixed reach = thing.side + std::min(thing.speed, heir_reach_max) * (period + 1);
    return {cell, thing.occupant, thing.side, thing.middle_of(cell.at()), std::min(reach, heir_reach_max)};
}

/// The steps of a cell of another side that use up the same share of its fuel.
std::uint16_t burnt_at(const Orphan& orphan, Fixed side) {
    return static_cast<std::uint16_t>(
        std::min<std::int64_t>(multiply_divide(orphan.cell.burnt, side.raw, orphan.side.raw), 0xffff));
}

class Heirs {
public:
    Heirs(Tick& tick, const space::Occupants& occupants) : occupants_(&occupants), editor_(tick) {}

    /// Gives it to the nearest cell that may be the same, or else to all the loose pieces that it may have burst into.
    bool adopt(const Orphan& orphan) {
        const std::vector<const space::Occupant*> near = occupants_->near(orphan.at, orphan.reach);
        const space::Occupant* best = nullptr;
        Int3 best_place;
        Fixed least = orphan.reach;
        for (const space::Occupant* occupant : near) {
            if (!occupant->shape || occupant->id == orphan.from) continue;
            const Lattice lattice(*occupant);
            // Fragments keep the grid of the thing that they broke from.
            const Int3 place = occupant->id.kind == orphan.from.kind ? orphan.cell.at() : lattice.cell_at(orphan.at);
            if (lattice.at(place) != orphan.cell.material) continue;
            const Fixed distance = length(lattice.middle_of(place) - orphan.at);
            if (distance > least) continue;
            least = distance;
            best = occupant;
            best_place = place;
        }
        if (best != nullptr) give(orphan, *best, best_place, best->shape->cell_side);
        return best != nullptr || scatter(orphan, near);
    }

    void save() const { editor_.save(); }

private:
    bool scatter(const Orphan& orphan, std::span<const space::Occupant* const> near) {
        bool is_found = false;
        for (const space::Occupant* occupant : near) {
            if (occupant->shape || occupant->material != orphan.cell.material) continue;
            const Lattice lattice(*occupant);
            const Int3 place = lattice.is_single() ? lattice.cells.low : lattice.cell_at(orphan.at);
            if (lattice.at(place) == air) continue;
            give(orphan, *occupant, place, lattice.side);
            is_found = true;
        }
        return is_found;
    }

    void give(const Orphan& orphan, const space::Occupant& heir, Int3 place, Fixed side) {
        ThingCell& cell = editor_.cell(heir, place, orphan.cell.material);
        if (cell.flame != 0 || cell.material != orphan.cell.material) return;
        cell.heat = std::max(cell.heat, orphan.cell.heat);
        cell.burnt = std::max(cell.burnt, burnt_at(orphan, side));
        cell.flame = orphan.cell.flame;
    }

    const space::Occupants* occupants_;
    ThingEditor editor_;
};

/// The terrain's side of a hand-over.
struct TerrainFire {
    explicit TerrainFire(Tick& tick) : heats(tick.write(heat)), steps(tick.write(burnt)), flames(tick.write(flame)) {}

    ThingCell at(Int3 voxel, MaterialId material) const {
        return {{}, heats.at(voxel), steps.at(voxel), flames.at(voxel), material};
    }
    void set(Int3 voxel, const ThingCell& cell) const {
        heats.set(voxel, cell.heat);
        steps.set(voxel, cell.burnt);
        flames.set(voxel, cell.flame);
    }
    void compact(const Box& box) const {
        flames.layout().for_each_chunk(box, [&](ChunkId leaf) {
            if (heats.field().is_stored(leaf)) heats.compact(leaf);
            if (steps.field().is_stored(leaf)) steps.compact(leaf);
            if (flames.field().is_stored(leaf)) flames.compact(leaf);
        });
    }

    Grid3<std::uint16_t>::Writer heats;
    Grid3<std::uint16_t>::Writer steps;
    Grid3<std::uint8_t>::Writer flames;
};

void follow_chunk(Tick& tick, const terrain::Detached& chunk) {
    const TerrainFire fire(tick);
    std::vector<Orphan> orphans;
    for (const auto& [at, voxel] : chunk.voxels) {
        const ThingCell cell = fire.at(at, voxel.material);
        if (cell.is_warm() || cell.burnt != 0)
            orphans.push_back({.cell = cell, .at = Vec3::centre_of(at), .reach = Fixed::ratio(1, 4)});
    }
    if (orphans.empty()) return;
    const space::Occupants occupants(tick);
    Heirs heirs(tick, occupants);
    for (const Orphan& orphan : orphans) {
        if (heirs.adopt(orphan)) fire.set(orphan.at.cell(), {});
    }
    heirs.save();
    fire.compact(chunk.bounds);
}

/// Takes the cells that a thing has lost from what fire keeps of it, and returns the warm ones.
std::vector<Orphan> take_orphans(Tick& tick, RowId id, const space::Occupants& occupants) {
    const Thing thing = *tick.read(things).find(id);
    const space::Occupant* occupant = occupants.find(thing.occupant);
    const std::optional<Lattice> lattice = occupant != nullptr ? std::optional(Lattice(*occupant)) : std::nullopt;
    const std::span<const ThingCell> cells = tick.read(thing_cells).get(id);
    std::vector<ThingCell> kept;
    std::vector<Orphan> orphans;
    for (const ThingCell& cell : cells) {
        if (lattice && lattice->at(cell.at()) != air) {
            kept.push_back(cell);
        } else if (cell.is_warm()) {
            orphans.push_back(orphan_of(thing, cell));
        }
    }
    if (kept.empty()) {
        tick.write(things).erase(id);
    } else if (kept.size() < cells.size()) {
        tick.write(thing_cells).set(id, kept);
    }
    return orphans;
}

std::vector<Orphan> take_all_orphans(Tick& tick, const space::Occupants& occupants) {
    std::vector<Orphan> all;
    for (const RowId id : rows_by<WarmThings>(tick).all()) {
        const std::vector<Orphan> orphans = take_orphans(tick, id, occupants);
        all.insert(all.end(), orphans.begin(), orphans.end());
    }
    return all;
}

/// The voxels of a deposit that can burn and have no orphan yet, with their materials.
class Laid {
public:
    Laid(const terrain::Deposit& deposit, const Rules& rules, const Box& world) {
        for (const terrain::Patch& patch : deposit.patches) {
            if (!rules.fuels[patch.voxel.material].can_burn()) continue;
            const Box inside = patch.box.clipped(world);
            bounds_ = bounds_.joined(inside);
            inside.for_each([&](Int3 voxel) { free_[voxel] = patch.voxel.material; });
        }
    }

    bool empty() const { return bounds_.empty(); }
    /// The nearest that may be an orphan's.
    std::optional<Int3> claim(const Orphan& orphan) {
        const Int3 middle = orphan.at.cell();
        std::optional<Int3> found;
        for (int ring = 0; ring <= orphan.reach.round() + 1 && !found; ++ring) {
            Box{middle, middle}.grown(ring).clipped(bounds_).for_each([&](Int3 voxel) {
                if (!found && free_[voxel] == orphan.cell.material) found = voxel;
            });
        }
        if (found) free_[*found] = air;
        return found;
    }

private:
    Box bounds_;
    space::VoxelMarks<MaterialId> free_;
};

void follow_deposit(Tick& tick, const Rules& rules, const terrain::Deposit& deposit) {
    if (rows_by<WarmThings>(tick).empty()) return;
    Laid laid(deposit, rules, tick.world().bounds());
    if (laid.empty()) return;
    const space::Occupants occupants(tick);
    const TerrainFire fire(tick);
    Heirs heirs(tick, occupants);
    for (const Orphan& orphan : take_all_orphans(tick, occupants)) {
        if (orphan.cell.material == air) continue;
        if (const std::optional<Int3> voxel = laid.claim(orphan)) {
            fire.set(
                *voxel,
                {.heat = orphan.cell.heat, .burnt = burnt_at(orphan, Fixed::whole(1)), .flame = orphan.cell.flame});
        } else {
            heirs.adopt(orphan);
        }
    }
    heirs.save();
}

}  // namespace

void follow_hand_overs(Setup& setup, const Rules& rules) {
    setup.on<terrain::Detached>(follow_chunk);
    setup.on<terrain::Deposit>(
        [&rules](Tick& tick, const terrain::Deposit& deposit) { follow_deposit(tick, rules, deposit); });
}

void follow_fragments(Tick& tick, const space::Occupants& occupants) {
    Heirs heirs(tick, occupants);
    for (const Orphan& orphan : take_all_orphans(tick, occupants)) heirs.adopt(orphan);
    heirs.save();
}

}  // namespace retick::fire
