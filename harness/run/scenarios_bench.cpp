#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <cstring>

#include "harness/run/verify.hpp"
#include "harness/run/world_subject.hpp"
#include "sim/engine/data/toml.hpp"

// The standard benchmarks. They read scenarios/valley.toml and glade.toml, so run them from the checkout's root.

namespace retick {
namespace {

Source open_glade() {
    return Source::open("scenarios/glade.toml", built_in_systems());
}

/// Returns the seconds after its start. The peak of memory is the whole process's, so run one alone to read it.
double run_scenario(benchmark::State& state, const Path& path, int threads) {
    const Stopwatch starting;
    const Source source = Source::open(path, built_in_systems());
    Session session(source, {.run = {.threads = threads}});
    session.advance();
    state.counters["start_s"] = starting.seconds();

    const Stopwatch running;
    session.seek(source.last_tick());
    const double run_s = running.seconds();
    const Json timings = session.timings().to_json(run_s);
    state.counters["times_real_time"] = static_cast<double>(source.last_tick()) / ticks_per_second / run_s;
    state.counters["hash_share"] = timings["hash_s"].number() / timings["ticks_s"].number();
    state.counters["animals_ms"] =
        timings["systems"]["animals"].number() * 1e3 / static_cast<double>(source.last_tick());
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["peak_mib"] = static_cast<double>(usage.ru_maxrss) / 1024;
    return run_s;
}

void glade_run(benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state)
        run_scenario(state, "scenarios/glade.toml", static_cast<int>(state.range()));
}

/// The other counters are those of two threads.
void valley_run(benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
        const double alone_s = run_scenario(state, "scenarios/valley.toml", 1);
        const double paired_s = run_scenario(state, "scenarios/valley.toml", 2);
        state.counters["speed_up"] = alone_s / paired_s;
    }
}

/// From opening the file to the verdict, on all cores. Keyframes are as far apart as by default.
void glade_verify(benchmark::State& state) {
    const TemporaryFolder folder;
    const Source source = open_glade();
    Session session(source, {});
    session.record(folder / "glade.rtk");
    session.seek(source.last_tick());
    session.finish_recording();
    double verify_s = 0;
    for ([[maybe_unused]] const auto iteration : state) {
        const Stopwatch verifying;
        if (verify(Replay(folder / "glade.rtk"), WorldFactory(built_in_systems()), {}).mismatch)
            state.SkipWithError("it differs");
        verify_s += verifying.seconds();
    }
    state.counters["times_real_time"] =
        static_cast<double>(source.last_tick() * state.iterations()) / ticks_per_second / verify_s;
}

using Chunks = std::vector<std::span<const std::byte>>;

/// A glade that times some work at the end of each tick, while its caches are as the systems left them.
class TimedGlade final : public Observer {
public:
    using Work = std::function<void(Simulation& simulation, const Chunks& changed)>;

    TimedGlade(const Source& source, Work work)
        : session_(source, {.run = {.threads = 1}}), work_(std::move(work)), cursors_(simulation().state().size()) {}

    Simulation& simulation() { return session_.simulation(); }
    void advance() { session_.advance(this); }

    void after_turn(std::size_t system) override {
        if (system + 1 < simulation().systems().size()) return;
        Chunks changed;
        for (std::size_t index = 0; index < cursors_.size(); ++index) {
            const Field& field = simulation().state()[index];
            for (const ChunkId chunk : field.changed_since(cursors_[index])) {
                bytes += static_cast<double>(field.bytes(chunk).size());
                // The bare side is spared the chunks that have become empty.
                if (field.is_stored(chunk)) changed.push_back(field.bytes(chunk));
            }
        }
        const Stopwatch stopwatch;
        work_(simulation(), changed);
        seconds += stopwatch.seconds();
    }

    double seconds = 0;
    double bytes = 0;

private:
    Session session_;
    Work work_;
    std::vector<Cursor> cursors_;
};

/// Two glades take turns, a tick each: one does our work and the other the bare operation. Tick 0 does not count.
void compare_on_glade(benchmark::State& state, const std::string& counter, const TimedGlade::Work& our_work,
                      const TimedGlade::Work& bare_work) {
    const Source source = open_glade();
    TimedGlade ours(source, our_work);
    TimedGlade bare(source, bare_work);
    for (TimedGlade* glade : {&ours, &bare}) {
        glade->advance();
        glade->seconds = glade->bytes = 0;
    }
    const std::int64_t counted_at_start = ours.simulation().counters().at(counter);
    for ([[maybe_unused]] const auto iteration : state) {
        for (std::int64_t tick = 0; tick < source.last_tick(); ++tick) {
            ours.advance();
            bare.advance();
        }
    }
    state.counters["ratio"] = ours.seconds / bare.seconds;
    state.counters["bytes_ratio"] =
        static_cast<double>(ours.simulation().counters().at(counter) - counted_at_start) / ours.bytes;
    state.counters["us_a_tick"] = ours.seconds * 1e6 / static_cast<double>(source.last_tick());
}

void glade_hash_against_xxh3(benchmark::State& state) {
    compare_on_glade(
        state, "hash.bytes", [](Simulation& simulation, const Chunks& /*changed*/) { simulation.hash(); },
        [](Simulation& /*simulation*/, const Chunks& changed) {
            for (const auto bytes : changed) benchmark::DoNotOptimize(digest_bytes(bytes));
        });
}

/// Each side keeps its last copy while it makes the next, as a rollback would.
void glade_snapshot_against_memcpy(benchmark::State& state) {
    Snapshot kept;
    std::array<std::vector<std::byte>, 2> copies;
    compare_on_glade(
        state, "snapshot.bytes",
        [&](Simulation& simulation, const Chunks& /*changed*/) { kept = simulation.snapshot(); },
        [&](Simulation& simulation, const Chunks& changed) {
            if (simulation.tick() == 0) {
                // Room for any tick, so that the timed ones allocate nothing.
                for (auto& copy : copies) copy.resize(std::size_t{64} << 20);
                return;
            }
            std::span<std::byte> room = copies[simulation.tick() % 2];
            for (const auto bytes : changed) {
                RETICK_ASSERT(bytes.size() <= room.size(), "a tick changed more than was foreseen");
                benchmark::DoNotOptimize(std::memcpy(room.data(), bytes.data(), bytes.size()));
                room = room.subspan(bytes.size());
            }
        });
}

/// The chunks that all systems have stepped so far.
std::int64_t chunks_stepped(const Simulation& simulation) {
    std::int64_t total = 0;
    for (const auto& [name, count] : simulation.counters()) {
        if (name.ends_with(".chunks_stepped")) total += count;
    }
    return total;
}

struct Cost {
    double chunks = 0;
    double seconds = 0;
};

/// The mean cost of the next ticks.
Cost cost_of(Session& session, std::int64_t ticks) {
    const std::int64_t before = chunks_stepped(session.simulation());
    const Stopwatch stopwatch;
    for (std::int64_t tick = 0; tick < ticks; ++tick) session.advance();
    const auto count = static_cast<double>(ticks);
    return {static_cast<double>(chunks_stepped(session.simulation()) - before) / count, stopwatch.seconds() / count};
}

/// The scenario's own ticks, against as many three minutes after the storm has been called off.
void glade_at_rest(benchmark::State& state) {
    constexpr std::int64_t wait_ticks = std::int64_t{180} * ticks_per_second;
    const Source source = open_glade();
    for ([[maybe_unused]] const auto iteration : state) {
        Session session(source, {});
        session.advance();
        const Cost busy = cost_of(session, source.last_tick());
        const Value clearing = parse_toml("do = 'weather'\n mood = 'fair'\n ease = 0");
        session.advance_with(std::array{Input{.command = session.simulation().check_command(clearing)}});
        cost_of(session, wait_ticks);
        const Cost rest = cost_of(session, source.last_tick());
        state.counters["busy_chunks"] = busy.chunks;
        state.counters["rest_chunks"] = rest.chunks;
        state.counters["chunks_share"] = rest.chunks / busy.chunks;
        state.counters["time_share"] = rest.seconds / busy.seconds;
    }
}

BENCHMARK(valley_run)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK(glade_run)->ArgName("threads")->Arg(1)->Arg(2)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(glade_verify)->Iterations(3);
BENCHMARK(glade_hash_against_xxh3)->Iterations(1);
BENCHMARK(glade_snapshot_against_memcpy)->Iterations(1);
BENCHMARK(glade_at_rest)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace retick
