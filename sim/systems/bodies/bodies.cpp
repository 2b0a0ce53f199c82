#include "sim/systems/bodies/bodies.hpp"

#include "sim/systems/bodies/blast.hpp"
#include "sim/systems/bodies/debris.hpp"
#include "sim/systems/bodies/exchange.hpp"
#include "sim/systems/bodies/handling.hpp"
#include "sim/systems/bodies/making.hpp"
#include "sim/systems/bodies/motion.hpp"
#include "sim/systems/bodies/probes.hpp"
#include "sim/systems/bodies/separate.hpp"

namespace retick::bodies {
namespace {

class Bodies final : public System {
public:
    static constexpr SystemInfo info{.name = "bodies",
                                     .about = "Rigid bodies of voxels that collide, bear loads, break and explode",
                                     .rules_version = 3,
                                     .phase = Phase::motion};

    explicit Bodies(Setup& setup);

    void step(Tick& tick) const override;
};

Bodies::Bodies(Setup& setup) {
    setup.shared<Rules>();
    setup.owns(body_table, "Each rigid body, in voxels, substeps and radians");
    setup.owns(cell_lists, "The voxels of each body, in its own grid");
    setup.owns(strain_lists, "The stress of each voxel of a body, and when it breaks if it is cracked");
    setup.owns(contact_lists, "The impulses at each body's contacts, from which the next substep starts");
    setup.owns(joint_table, "The joints between bodies");
    setup.owns(force_table, "The pushes and crushes that still act");
    setup.owns(blast_table, "The explosions that have yet to go off");
    setup.owns(debris_table, "The pieces of broken voxels");
    setup.owns(dust_heaps, "For each material, the matter of debris that is no longer moved or drawn");
    setup.owns(tally, "How much has broken and exploded");
    setup.books(placed, "bodies", "Matter that commands made into bodies, less what they deleted, in 1/80621568 voxel");
    setup.books(exchanged, "bodies", "Matter that came from the terrain, less what returned to it",
                matter_of(world_grade));
    setup.books(detonated, "bodies", "Explosive that went off; never positive");
    declare_making(setup);
    declare_handling(setup);
    declare_probes(setup);
    listen_to_terrain(setup);
}

void Bodies::step(Tick& tick) const {
    const Store store(tick);
    const std::vector<Blast> blasts = take_due_blasts(store);
    bool is_busy = !blasts.empty() || !store.forces.ids().empty();
    store.bodies.for_each([&](RowId /*id*/, const Body& body) { is_busy = is_busy || body.is_awake(); });
    if (is_busy || has_moving_debris(store)) {
        auto& stage = tick.cache<Stage>();
        stage.load(store);
        if (is_busy) move_bodies(store, stage);
        const std::vector<Damage> damages = assess_damage(store, stage, blasts);
        sleep_islands(store, stage);
        stage.save(store);
        move_debris(store, stage);
        blast_surroundings(store, blasts);
        break_apart(store, stage, damages);
    }
    // A crater is not in the terrain until this step ends, so nothing settles beside one that is being dug.
    if (blasts.empty()) settle(store);
}

}  // namespace

SystemType system() {
    return system_type<Bodies>();
}

}  // namespace retick::bodies
