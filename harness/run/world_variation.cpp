#include "harness/run/world_variation.hpp"

#include "harness/game/upsets.hpp"
#include "harness/run/random_commands.hpp"

namespace retick {
namespace {

/// An odd count, so that work is never split evenly.
constexpr int many_threads = 5;

/// Where the running hash has missed a write, stamps every chunk, so that it becomes the hash from scratch.
void reveal_unmarked_writes(Simulation& simulation) {
    State& state = simulation.state();
    if (StateHash(state).update() == simulation.hash().sums()) return;
    for (std::size_t index = 0; index < state.size(); ++index) {
        for (const ChunkId chunk : state[index].stored_chunks()) state[index].edit(chunk);
    }
}

void probe_everything(Session& session) {
    Simulation& simulation = session.simulation();
    const Scenario& scenario = session.source().scenario();
    const Random random = simulation.view().random("probes");
    const RandomCommands dice(simulation, {});
    for (const NamedProbe& named : scenario.probes) simulation.measure(named.probe);
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Reading& reading : entry.readings) reading.read(simulation.view(), dice.point(random));
        if (entry.probes.empty()) continue;
        const Probe& declared = entry.probes[simulation.tick() % entry.probes.size()];
        Value table = dice.arguments(declared.name, declared.parameters, random);
        table.set("of", declared.name);
        try {
            simulation.measure(simulation.check_probe(table));
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): such as a name that nothing has
        }
    }
}

}  // namespace

void begin_variation(Variation variation, RunOptions& options) {
    switch (variation) {
        case Variation::shuffle: options.shuffle_seed = name_key("shuffle"); break;
        case Variation::threads:
            options.threads = many_threads;
            // Shuffling also makes a task of every index, so the threads are put to work in the smallest world.
            options.shuffle_seed = name_key("threads");
            break;
        case Variation::no_sleep: options.sleep = false; break;
        case Variation::scalar: options.simd = false; break;
        case Variation::locale: change_locale(); break;
        default: break;
    }
}

void vary_before_tick(Variation variation, Session& session) {
    if (variation == Variation::drop_caches) session.simulation().drop_caches();
    if (variation == Variation::probes) probe_everything(session);
}

void vary_before_turn(Variation variation) {
    if (variation == Variation::poison_stack) poison_stack();
}

void vary_after_turn(Variation variation, Simulation& simulation) {
    if (variation == Variation::full_hash) reveal_unmarked_writes(simulation);
}

void draw_thumbnail(Renderer& renderer, const View& view) {
    Camera camera = overview_camera(view.world().size);
    camera.width /= 10;
    camera.height /= 10;
    renderer.render(view, camera, {.quality = Quality::draft});
}

}  // namespace retick
