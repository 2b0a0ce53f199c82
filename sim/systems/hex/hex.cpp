#include "sim/systems/hex/hex.hpp"

#include "sim/engine/migration/migration.hpp"
#include "sim/engine/schedule/migrations.hpp"
#include "sim/systems/hex/backend.hpp"
#include "sim/systems/hex/commands.hpp"
#include "sim/systems/hex/fields.hpp"
#include "sim/systems/hex/probes.hpp"
#include "sim/systems/hex/system.hpp"

namespace retick::hex {
namespace {

/// The objects as the passes take them.
struct Batch {
    std::vector<RowId> ids;
    std::vector<Body> bodies;
    /// See PassInputs. Only the entries in `filled` are not zero, so that a tick costs what its objects do.
    std::vector<std::int32_t> cells;
    std::vector<int> filled;
};

void gather(const View& view, Int2 size, Batch& batch) {
    batch.cells.resize(static_cast<std::size_t>(size.x) * size.y * layer_count);
    for (const int index : batch.filled) batch.cells[index] = 0;
    batch.filled.clear();
    batch.ids.clear();
    batch.bodies.clear();
    view.read(objects).for_each([&](RowId id, const Object& stored) {
        const Object object = repaired(stored, size);
        const int index = index_of(object.at.cell, object.layer, size);
        // Only a fault puts two in a cell. The later one then waits for the other to leave.
        if (batch.cells[index] != 0) return;
        const int slot = static_cast<int>(batch.bodies.size());
        batch.cells[index] = slot + 1;
        batch.filled.push_back(index);
        batch.ids.push_back(id);
        batch.bodies.push_back({.object = object, .root = slot, .parent = no_slot});
    });
}

void commit(Tick& tick, const Batch& batch) {
    const auto table = tick.write(objects);
    std::int64_t gained = 0;
    std::int64_t pairs = 0;
    std::int64_t merges = 0;
    for (std::size_t slot = 0; slot < batch.bodies.size(); ++slot) {
        const Body& body = batch.bodies[slot];
        gained += body.gained;
        pairs += body.pairs;
        merges += body.parent != no_slot ? 1 : 0;
        if (body.object.mass == 0) {
            table.erase(batch.ids[slot]);
        } else {
            table.set(batch.ids[slot], body.object);
        }
    }
    tick.book(reacted_mass, gained);
    tick.count("pairs", pairs);
    tick.count("merges", merges);
}

/// Counts each spell down by a tick, and returns those that act in it.
std::vector<Spell> advance_spells(Tick& tick, Int2 size) {
    const auto table = tick.write(spells);
    std::vector<Spell> acting;
    for (const RowId id : table.ids()) {
        Spell& spell = table.edit(id);
        if (spell.delay_ticks > 0) {
            --spell.delay_ticks;
            continue;
        }
        acting.push_back(repaired(spell, size));
        if (--spell.ticks_left <= 0) table.erase(id);
    }
    return acting;
}

}  // namespace

HexSystem::HexSystem(Setup& setup) : rules_(setup.shared<Rules>()) {
    declare_fields(setup);
    declare_board(setup, rules_);
    declare_commands(setup, rules_);
    declare_probes(setup, rules_);
}

void HexSystem::migrations(Migrations& add) {
    add.state(1, [](Migration& state) { state.then(lay_board); });
}

void HexSystem::step(Tick& tick) const {
    auto* const backend = tick.accelerator<Backend>();
    const std::vector<Spell> acting = advance_spells(tick, rules_.size);
    auto& batch = tick.cache<Batch>();
    gather(tick, rules_.size, batch);
    if (batch.bodies.empty()) return;

    const PassInputs inputs{.constants = {.size = rules_.size,
                                          .tick = static_cast<int>(tick.number()),
                                          .stiffness = rules_.stiffness,
                                          .damping = rules_.damping,
                                          .reaction_count = static_cast<int>(rules_.reactions.size()),
                                          .spell_count = static_cast<int>(acting.size()),
                                          .body_count = static_cast<int>(batch.bodies.size())},
                            .types = rules_.types,
                            .reactions = rules_.reactions,
                            .spells = acting,
                            .cells = batch.cells};
    if (backend != nullptr) {
        backend->run_passes(inputs, batch.bodies);
    } else {
        run_passes_on_cpu(tick, inputs, batch.bodies);
    }
    commit(tick, batch);
}

SystemType system() {
    return system_type<HexSystem>();
}

}  // namespace retick::hex
