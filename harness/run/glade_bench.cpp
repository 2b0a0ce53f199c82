#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "harness/run/session.hpp"
#include "sim/data/toml.hpp"

// The standard benchmark. It reads scenarios/glade.toml, so run it from the checkout's root.

namespace retick {
namespace {

Source open_glade(const Overrides& overrides = {}) {
    return Source::open("scenarios/glade.toml", built_in_systems(), overrides);
}

/// The peak of memory is the whole process's, so run this alone to read it.
void glade_run(benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
        const Stopwatch starting;
        const Source source = open_glade();
        Session session(source, {.run = {.threads = static_cast<int>(state.range())}});
        session.advance();
        state.counters["start_s"] = starting.seconds();

        const Stopwatch running;
        session.seek(source.last_tick());
        const double run_s = running.seconds();
        const Json timings = session.timings().to_json(run_s);
        state.counters["times_real_time"] = static_cast<double>(source.last_tick()) / ticks_per_second / run_s;
        state.counters["hash_share"] = timings["hash_s"].number() / timings["ticks_s"].number();
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["peak_mib"] = static_cast<double>(usage.ru_maxrss) / 1024;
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

/// The scenario's own ticks, against as many three minutes after the storm has been called off. Sun and soil take
/// water from the pond's shore every second, which keeps it moving, so it is also measured with those losses off.
void glade_at_rest(benchmark::State& state) {
    constexpr std::int64_t wait_ticks = std::int64_t{180} * ticks_per_second;
    const Overrides no_losses{.settings = {"plants.soak_rate=0", "sky.evaporation=0", "sky.drying=0", "sky.puddle=0"}};
    const Source source = open_glade(state.range() == 0 ? no_losses : Overrides{});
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

BENCHMARK(glade_run)->ArgName("threads")->Arg(1)->Arg(2)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK(glade_at_rest)->ArgName("losses")->Arg(0)->Arg(1)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace retick
