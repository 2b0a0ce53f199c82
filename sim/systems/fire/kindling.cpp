#include "sim/systems/fire/kindling.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/systems/fire/effects.hpp"
#include "sim/systems/fire/figure.hpp"

namespace retick::fire {
namespace {

std::uint16_t raised(int held, int gain) {
    return static_cast<std::uint16_t>(std::min(held + gain, ignition_heat));
}

bool kindle_terrain(Tick& tick, const Rules& rules, const Kindling& kindling, const Surroundings& surroundings) {
    const auto materials = tick.read(terrain::material);
    const auto steps = tick.read(burnt);
    const auto flames = tick.write(flame);
    const auto heats = tick.write(heat);
    bool has_caught = false;
    const auto warm = [&](Int3 voxel) {
        const Fuel& fuel = rules.fuels[materials.at(voxel)];
        if (!fuel.can_burn() || flames.at(voxel) != 0 || !surroundings.touches_air(voxel) ||
            surroundings.water_at(voxel) || (kindling.reaches && !kindling.reaches(voxel, false)))
            return;
        heats.set(voxel, raised(heats.at(voxel), kindling.gain));
        if (heats.at(voxel) < ignition_heat) return;
        flames.set(voxel, fuel.flame_after(steps.at(voxel)));
        has_caught = true;
    };
    materials.layout().for_each_chunk(kindling.place, [&](ChunkId leaf) {
        const std::optional<MaterialId> uniform = materials.uniform(leaf);
        if (!uniform || rules.fuels[*uniform].can_burn())
            materials.layout().cells(leaf).clipped(kindling.place).for_each(warm);
    });
    return has_caught;
}

/// The things that a request is for, and the voxels in which it meets them.
struct Addressees {
    Addressees(const View& view, const Box& place, space::OccupantId target)
        : voxels(place.clipped(view.world().bounds())) {
        const space::Occupants occupants(view);
        if (target == space::OccupantId{}) {
            if (!voxels.empty()) all = occupants.in(space::Aabb::of(voxels));
        } else if (const space::Occupant* occupant = occupants.find(target)) {
            all = {occupant};
            voxels = occupant->bounds.cells().grown(1);
        }
    }

    /// The voxel in which it meets a cell, if it does.
    std::optional<Int3> meeting(const Lattice& lattice, Int3 cell) const {
        const Vec3 middle = lattice.middle_of(cell);
        const Vec3 gap = space::Aabb::of(voxels).nearest_to(middle) - middle;
        if (std::max({abs(gap.x), abs(gap.y), abs(gap.z)}) > lattice.side * Fixed::ratio(7, 16)) return std::nullopt;
        return lowest(highest(middle.cell(), voxels.low), voxels.high);
    }

    /// The cells of a thing among which are all that it meets.
    Box cells_of(const space::Occupant& occupant, const Lattice& lattice) const {
        const space::Aabb part = space::Aabb::of(voxels.clipped(occupant.bounds.cells()));
        Box cells;
        Box::of_size({2, 2, 2}).for_each([&](Int3 corner) {
            const Vec3 size = part.size();
            const Int3 cell = lattice.cell_at(part.low + Vec3{size.x * corner.x, size.y * corner.y, size.z * corner.z});
            cells = cells.joined({cell, cell});
        });
        return cells.grown(1).clipped(lattice.cells);
    }

    Box voxels;
    std::vector<const space::Occupant*> all;
};

bool kindle_things(Tick& tick, const Rules& rules, const Kindling& kindling, const Surroundings& surroundings) {
    const Addressees addressees(tick, kindling.place, kindling.target);
    ThingEditor editor(tick);
    bool has_caught = false;
    for (const space::Occupant* occupant : addressees.all) {
        if (!occupant->shape && !rules.loose_fuels[occupant->material].can_burn()) continue;
        if (kindling.spares_debris && Lattice(*occupant).is_single()) continue;
        Figure figure(*occupant, cells_of(tick, occupant->id), surroundings);
        const Lattice& lattice = figure.lattice();
        addressees.cells_of(*occupant, lattice).for_each([&](Int3 place) {
            const Fuel& fuel = rules.loose_fuels[figure.at(place)];
            if (!fuel.can_burn() || figure.is_lit(place)) return;
            const std::optional<Int3> voxel = addressees.meeting(lattice, place);
            if (!voxel) return;
            const Airing airing = figure.airing_of(place);
            if (!airing.has_air || airing.water || (kindling.reaches && !kindling.reaches(*voxel, true))) return;
            ThingCell& cell = editor.cell(*occupant, place, figure.at(place));
            cell.heat = raised(cell.heat, kindling.gain);
            if (cell.heat < ignition_heat) return;
            cell.flame = fuel.at_size(lattice.side).flame_after(cell.burnt);
            has_caught = true;
        });
    }
    editor.save();
    return has_caught;
}

/// One soaking.
struct Soaking {
    Fixed amount;
    Random luck;
    Effects effects;

    void apply(Int3 voxel, Random own_luck, std::uint16_t& held, std::uint8_t& strength) {
        if (strength == 0) {
            held = static_cast<std::uint16_t>(std::int64_t{held} * (Fixed::unit - amount.raw) / Fixed::unit);
        } else if (own_luck.chance(amount)) {
            effects.quenched.push_back({voxel, strength});
            held = strength = 0;
        }
    }
};

void douse_terrain(Tick& tick, const Box& place, Soaking& soaking) {
    const auto flames = tick.write(flame);
    const auto heats = tick.write(heat);
    heats.layout().for_each_chunk(place, [&](ChunkId leaf) {
        if (!heats.field().is_stored(leaf) && !flames.field().is_stored(leaf)) return;
        heats.layout().cells(leaf).clipped(place).for_each([&](Int3 voxel) {
            std::uint16_t held = heats.at(voxel);
            std::uint8_t strength = flames.at(voxel);
            soaking.apply(voxel, soaking.luck.at(voxel), held, strength);
            heats.set(voxel, held);
            flames.set(voxel, strength);
        });
        flames.compact(leaf);
        heats.compact(leaf);
    });
}

void douse_things(Tick& tick, const space::Wet& request, Soaking& soaking) {
    if (rows_by<WarmThings>(tick).empty()) return;
    const Addressees addressees(tick, request.place, request.target);
    for (const space::Occupant* occupant : addressees.all) {
        const std::span<const ThingCell> before = cells_of(tick, occupant->id);
        std::vector<ThingCell> cells(before.begin(), before.end());
        const Lattice lattice(*occupant);
        for (ThingCell& cell : cells) {
            if (const std::optional<Int3> voxel = addressees.meeting(lattice, cell.at()))
                soaking.apply(*voxel, soaking.luck.with(occupant->id.row).at(cell.at()), cell.heat, cell.flame);
        }
        if (!cells.empty()) store_cells(tick, *occupant, cells);
    }
}

}  // namespace

bool kindle(Tick& tick, const Rules& rules, const Kindling& kindling) {
    const Surroundings surroundings(tick);
    const bool has_terrain_caught =
        kindling.target == space::OccupantId{} && kindle_terrain(tick, rules, kindling, surroundings);
    return kindle_things(tick, rules, kindling, surroundings) || has_terrain_caught;
}

void douse(Tick& tick, const Rules& rules, const space::Wet& request) {
    Soaking soaking{std::clamp(request.amount, Fixed{}, Fixed::whole(1)), tick.random("fire.soaking"), {}};
    if (request.target == space::OccupantId{}) douse_terrain(tick, request.place, soaking);
    douse_things(tick, request, soaking);
    soaking.effects.apply(tick, rules);
}

}  // namespace retick::fire
