#include "sim/systems/motion/motion.hpp"

#include "sim/space/edit.hpp"
#include "sim/systems/motion/commands.hpp"
#include "sim/systems/motion/loads.hpp"
#include "sim/systems/motion/travel.hpp"

namespace retick {
namespace {

using motion::Mover;

/// Lifts whatever new terrain has buried.
void unbury(Tick& tick, const terrain::Edited& edited) {
    const motion::Ground ground(tick);
    for (Mover& mover : motion::gather(tick)) {
        if (mover.kind->matter == motion::Matter::gas || mover.extent().cells().clipped(edited.bounds).empty())
            continue;
        mover.entity.position.z = ground.clear_height(mover.extent());
        tick.write(motion::entities).set(mover.id, mover.entity);
    }
}

void store(Tick& tick, const std::vector<Mover>& movers) {
    const auto rows = tick.write(motion::entities);
    for (const Mover& mover : movers) {
        if (motion::exceeds(mover.entity.load_g, mover.kind->capacity_g)) {
            rows.erase(mover.id);
            tick.book(motion::crushed, -1);
        } else {
            rows.set(mover.id, mover.entity);
        }
    }
}

void break_terrain(Tick& tick, const std::vector<Int3>& voxels) {
    if (voxels.empty()) return;
    terrain::Edit edit{.cause = terrain::Cause::impact};
    for (const Int3 voxel : voxels) edit.patches.push_back({.box = {voxel, voxel}});
    tick.send(std::move(edit));
}

}  // namespace

Motion::Motion(Setup& setup) : forces_(setup) {
    setup.owns(motion::entities, "Each entity: its place in voxels, its velocity in m/s, its energy in nanojoules");
    setup.books(motion::placed, "entities", "Entities that commands placed, less those that they removed");
    setup.books(motion::crushed, "entities", "Entities that collapsed under their load");
    setup.counts("entities", [](const View& view) { return std::ssize(view.read(motion::entities).ids()); });
    setup.on<terrain::Edited>(unbury);
    motion::declare_commands(setup, forces_);
    motion::declare_probes(setup);
}

void Motion::step(Tick& tick) const {
    const motion::Ground ground(tick);
    std::vector<Mover> movers = motion::gather(tick);
    for (Mover& mover : movers) forces_.accelerate(tick, ground, mover);
    motion::find_neighbours(movers);
    for (Mover& mover : movers) {
        if (mover.kind->matter == motion::Matter::gas) {
            motion::drift(ground, tick.world(), mover);
        } else {
            motion::travel(ground, mover);
        }
    }
    break_terrain(tick, motion::weigh(tick, ground, movers));
    store(tick, movers);
}

}  // namespace retick
