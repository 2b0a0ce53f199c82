#include "sim/systems/bodies/bodies.hpp"

#include "sim/engine/migration/migration.hpp"
#include "sim/systems/bodies/bearing.hpp"
#include "sim/systems/bodies/blast.hpp"
#include "sim/systems/bodies/crown.hpp"
#include "sim/systems/bodies/debris.hpp"
#include "sim/systems/bodies/exchange.hpp"
#include "sim/systems/bodies/handling.hpp"
#include "sim/systems/bodies/joining.hpp"
#include "sim/systems/bodies/making.hpp"
#include "sim/systems/bodies/motion.hpp"
#include "sim/systems/bodies/occupants.hpp"
#include "sim/systems/bodies/outside.hpp"
#include "sim/systems/bodies/probes.hpp"
#include "sim/systems/bodies/proxies.hpp"
#include "sim/systems/bodies/recall.hpp"
#include "sim/systems/bodies/separate.hpp"
#include "sim/systems/motion/motion.hpp"

namespace retick::bodies {
namespace {

/// Both are more than the settings allow of bodies and of debris.
constexpr std::uint32_t body_slots = 1U << 17;
constexpr std::uint32_t other_slots = 1U << 20;

class Bodies final : public System {
public:
    static constexpr SystemInfo info{.name = "bodies",
                                     .about = "Rigid bodies of voxels that collide, bear loads, break and explode",
                                     .rules_version = 8,
                                     .phase = Phase::motion};

    explicit Bodies(Setup& setup);
    static void migrations(Migrations& add);

    void step(Tick& tick) const override;
};

Bodies::Bodies(Setup& setup) {
    setup.shared<Rules>();
    setup.shared<motion::Kinds>();
    const FieldOptions of_bodies{.rows_of = body_table};
    const FieldOptions many{.slots = other_slots};
    setup.owns(body_table, "Each rigid body, in voxels, substeps and radians", {.slots = body_slots});
    setup.owns(cell_lists, "The voxels of each body, in its own grid", of_bodies);
    setup.owns(strain_lists, "The stress of each voxel of a body, and when it breaks if it is cracked", of_bodies);
    setup.owns(contact_lists, "The impulses at each body's contacts, from which the next substep starts", of_bodies);
    setup.owns(joint_table, "The joints between bodies", many);
    setup.owns(force_table, "The pushes and crushes that still act", many);
    setup.owns(blast_table, "The explosions that have yet to go off", many);
    setup.owns(requested_blast_table, "The explosions that other systems asked for since the last step", many);
    setup.owns(support_table, "The things of other systems on which bodies sleep", many);
    setup.owns(debris_table, "The pieces of broken voxels", many);
    setup.owns(dust_heaps, "For each material, the matter of debris that is no longer moved or drawn");
    setup.owns(tally, "How much has broken and exploded");
    setup.books(placed, "bodies", "Matter that commands made into bodies, less what they deleted, in 1/80621568 voxel");
    setup.books(exchanged, "bodies", "Matter that came from the terrain, less what returned to it",
                matter_of(world_grade));
    setup.books(detonated, "bodies", "Explosive that went off; never positive");
    declare_debris(setup);
    declare_outside(setup);
    declare_weights(setup);
    declare_making(setup);
    declare_joining(setup);
    declare_handling(setup);
    declare_probes(setup);
    listen_to_undo(setup);
    listen_to_terrain(setup);
    listen_for_blasts(setup);
    publish_occupants(setup);
}

void Bodies::migrations(Migrations& add) {
    add.reference(body_table, "island", body_table);
    add.reference(contact_lists, "other", body_table);
    add.reference(joint_table, "ends.0", body_table);
    add.reference(joint_table, "ends.1", body_table);
    add.reference(force_table, "body", body_table);
    add.reference(debris_table, "support", body_table);
    add.state(4, [](Migration& state) {
        state.rename_column("bodies.contacts", "slab", "box");
        state.rename_column("bodies.contacts", "other_slab", "other_box");
        state.rename_column("bodies.contacts", "pushes", "normal_impulses");
    });
}

void Bodies::step(Tick& tick) const {
    const Store store(tick);
    const DueBlasts due = take_due_blasts(store);
    const std::vector<Blast>& blasts = due.all;
    // With no bodies or debris, the things of others need not be kept track of.
    const space::Occupants others = rows_by<BodiesByIsland>(tick).empty() && rows_by<DebrisByState>(tick).empty()
                                        ? space::Occupants(tick, [](const space::OccupantKind&) { return false; })
                                        : space::Occupants::obstacles_to(tick, body_table);
    wake_disturbed(store, others);
    wake_for_outside(store, others);
    const bool is_busy = !blasts.empty() || !store.forces.ids().empty() ||
                         rows_by<BodiesByIsland>(tick).first_with(BodiesByIsland::awake) != 0;
    if (is_busy || has_moving_debris(store)) {
        auto& stage = tick.cache<Stage>();
        stage.load(store);
        if (is_busy) act_from_outside(store, stage);
        if (is_busy) move_bodies(store, others, stage);
        load_terrain(store, stage);
        const std::vector<Damage> damages = assess_damage(store, stage, blasts);
        sleep_islands(store, stage);
        stage.save(store);
        press_with_sleepers(store);
        keep_supports(store, stage);
        note_outside(store, stage);
        move_debris(store, others, stage);
        blast_surroundings(store, blasts);
        break_apart(store, stage, damages);
        bend_crowns(store, stage);
        announce_blasts(store, due);
    } else {
        press_with_sleepers(store);
    }
    // A crater is not in the terrain until this step ends, so nothing settles beside one that is being dug.
    if (blasts.empty()) settle(store);
}

}  // namespace

SystemType system() {
    return system_type<Bodies>();
}

}  // namespace retick::bodies
