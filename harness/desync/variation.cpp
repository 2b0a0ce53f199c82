#include "harness/desync/variation.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <locale>

#include "harness/run/random_commands.hpp"

namespace retick {
namespace {

/// An odd count, so that work is never split evenly.
constexpr int many_threads = 5;
/// Odd, so that each depth comes both with its inputs and without.
constexpr std::int64_t rollback_ticks_max = 7;
constexpr std::int64_t frames_in_a_run = 4;

/// Writes 1234.5 as 1.234,5.
class ContinentalNumbers final : public std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

/// C++ gets strange numbers on any machine. C gets the strangest locale that is installed.
void change_locale() {
    for (const char* name : {"tr_TR.UTF-8", "de_DE.UTF-8", "fr_FR.UTF-8", "en_US.UTF-8", "C.UTF-8"}) {
        if (std::setlocale(LC_ALL, name) != nullptr) break;
    }
    std::locale::global(std::locale(std::locale::classic(), new ContinentalNumbers));
}

/// Leaves rubbish where the next calls will have their variables.
[[gnu::noinline]] void poison_stack() {
    std::array<volatile std::uint64_t, 8192> words;  // NOLINT(*-member-init): the loop fills it
    for (volatile std::uint64_t& word : words) word = 0x5a5a5a5a5a5a5a5a;
}

/// Where the running hash has missed a write, stamps every chunk, so that it becomes the hash from scratch.
void reveal_unmarked_writes(Simulation& simulation) {
    State& state = simulation.state();
    if (StateHash(state).update() == simulation.hash().sums()) return;
    for (std::size_t index = 0; index < state.size(); ++index) {
        for (const ChunkId chunk : state[index].stored_chunks()) state[index].edit(chunk);
    }
}

void probe(Session& session) {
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

ModeRun::ModeRun(const Mode* mode, const std::string& device) : mode_(mode) {
    if (is(Mode::Kind::locale)) change_locale();
    if (is(Mode::Kind::render)) renderer_.emplace(device);
}

RunOptions ModeRun::varied(RunOptions options) const {
    if (mode_ == nullptr) return options;
    options.threads = is(Mode::Kind::threads) ? many_threads : 1;
    // Shuffling also makes a task of every index, so the threads are put to work in the smallest world.
    options.shuffle_seed = is(Mode::Kind::shuffle) || is(Mode::Kind::threads) ? name_key(mode_->name) : 0;
    options.sleep = !is(Mode::Kind::no_sleep);
    options.simd = !is(Mode::Kind::scalar);
    return options;
}

void ModeRun::before_tick(Session& session) {
    if (is(Mode::Kind::caches)) session.simulation().drop_caches();
    if (is(Mode::Kind::probes)) probe(session);
    if (session.next_tick() < next_event_) return;
    if (is(Mode::Kind::rollback)) run_ahead_and_roll_back(session);
    if (is(Mode::Kind::render)) render(session);
}

void ModeRun::before_turn() const {
    if (is(Mode::Kind::poison)) poison_stack();
}

void ModeRun::after_turn(Simulation& simulation) const {
    if (is(Mode::Kind::full_hash)) reveal_unmarked_writes(simulation);
}

void ModeRun::run_ahead_and_roll_back(Session& session) {
    const Snapshot present = session.simulation().snapshot();
    // Like a game that predicts its peers, it sometimes runs ahead without the inputs that are due.
    const bool mispredicts = events_ % 2 == 1;
    next_event_ = session.next_tick() + events_++ % rollback_ticks_max + 1;
    while (session.next_tick() < next_event_ && !session.finished()) {
        mispredicts ? session.advance_with({}) : session.advance();
    }
    session.simulation().restore(present);
}

void ModeRun::render(Session& session) {
    const View view = session.simulation().view();
    Camera camera = overview_camera(view.world().size);
    camera.width /= 10;
    camera.height /= 10;
    renderer_.value().render(view, camera, {.quality = Quality::draft});
    next_event_ =
        session.next_tick() + (session.source().last_tick() - session.source().first_tick()) / frames_in_a_run;
}

}  // namespace retick
