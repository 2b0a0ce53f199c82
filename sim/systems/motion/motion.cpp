#include "sim/systems/motion/motion.hpp"

#include "sim/engine/migration/migration.hpp"
#include "sim/space/edit.hpp"
#include "sim/systems/motion/commands.hpp"
#include "sim/systems/motion/loads.hpp"
#include "sim/systems/motion/occupants.hpp"
#include "sim/systems/motion/ramming.hpp"
#include "sim/systems/motion/travel.hpp"

namespace retick {
namespace {

using motion::Mover;

/// Far more than there can be entities, so that ids go on counting in the order of placing.
constexpr std::uint32_t entity_slots = 1U << 20;

/// Lifts whatever new terrain has buried.
void unbury(Tick& tick, const terrain::Edited& edited) {
    const motion::Ground ground(tick);
    for (Mover& mover : motion::entities_in(tick, space::Aabb::of(edited.bounds))) {
        if (mover.kind->matter == motion::Matter::gas) continue;
        mover.entity.position.z = ground.clear_height(mover.bounds());
        tick.write(motion::entities).set(mover.id, mover.entity);
    }
}

void store(Tick& tick, const std::vector<Mover>& movers) {
    const auto rows = tick.write(motion::entities);
    for (const Mover& mover : movers) {
        // What floats is pressed under, and bears no more than its own buoyancy.
        const bool is_overloaded =
            !motion::is_afloat(mover.entity) && motion::exceeds(mover.entity.load_g, mover.kind->capacity_g);
        if (mover.is_flattened || is_overloaded) {
            rows.erase(mover.id);
            tick.book(motion::crushed, -1);
        } else {
            rows.set(mover.id, mover.entity);
        }
    }
}

class Motion final : public System {
public:
    static constexpr SystemInfo info{.name = "motion",
                                     .about = "Entities that walk, swim, fall, stack and break their supports",
                                     .rules_version = 5,
                                     .phase = Phase::motion};

    explicit Motion(Setup& setup);
    static void migrations(Migrations& add) { add.reference(motion::entities, "support", motion::entities); }

    void step(Tick& tick) const override;

private:
    motion::Forces forces_;
};

Motion::Motion(Setup& setup) : forces_(setup) {
    setup.owns(motion::entities, "Each entity: its place in voxels, its velocity in m/s, its energy in nanojoules",
               {.slots = entity_slots});
    setup.books(motion::placed, "entities", "Entities that commands placed, less those that they removed");
    setup.books(motion::crushed, "entities", "Entities that collapsed under their load");
    setup.books(motion::burnt, "entities", "Entities that burnt away");
    setup.counts("entities", [](const View& view) { return std::ssize(view.read(motion::entities).ids()); });
    setup.on<terrain::Edited>(unbury);
    motion::listen_for_loads(setup);
    motion::declare_commands(setup, forces_);
    motion::declare_probes(setup);
    motion::publish_entities(setup, forces_);
}

void Motion::step(Tick& tick) const {
    std::vector<Mover> movers = motion::gather(tick);
    if (movers.empty()) return;
    const motion::Surroundings surroundings(tick);
    const motion::Ground& ground = surroundings.ground();
    for (Mover& mover : movers) {
        forces_.accelerate(tick, surroundings, mover);
        motion::give_way(surroundings, mover);
    }
    motion::find_neighbours(movers);
    for (Mover& mover : movers) {
        if (mover.kind->matter == motion::Matter::gas) {
            motion::drift(ground, tick.world(), mover);
        } else {
            motion::travel(tick, forces_, surroundings, mover);
        }
    }
    motion::stop_rams(tick, surroundings, movers);
    motion::weigh(tick, surroundings, movers);
    store(tick, movers);
}

}  // namespace

SystemType motion::system() {
    return system_type<Motion>();
}

}  // namespace retick
