#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>

#include "sim/systems/compounds/testing/pond.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::compounds {
namespace {

constexpr int ticks_in_a_row = 30;

/// Runs some ticks with their hashes, and returns the seconds taken.
double advance(Sandbox& pond) {
    const auto start = std::chrono::steady_clock::now();
    for (int tick = 0; tick < ticks_in_a_row; ++tick) {
        pond.step();
        pond.hash();
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Sandbox pond_of(int microbe_count) {
    Sandbox pond(pond_config(static_cast<int>(std::lround(std::sqrt(microbe_count * 1.6)))));
    pond.build(stocked_pond(microbe_count));
    pond.hash();
    return pond;
}

double work_of(const Sandbox& pond) {
    return static_cast<double>(pond.counter("compounds.microbes") + pond.counter("compounds.sightings") +
                               pond.counter("compounds.cells"));
}

/// A tick with its hash on one thread, for 1,000 microbes and for 10,000 at the same density.
void microbe_scaling(benchmark::State& state) {
    Sandbox few = pond_of(1'000);
    Sandbox many = pond_of(10'000);
    double few_seconds = 0;
    double many_seconds = 0;
    while (state.KeepRunningBatch(ticks_in_a_row)) {
        few_seconds += advance(few);
        many_seconds += advance(many);
    }
    state.counters["work_ratio"] = work_of(many) / work_of(few);
    state.counters["time_ratio"] = many_seconds / few_seconds;
    state.counters["few_ms"] = {few_seconds * 1000, benchmark::Counter::kAvgIterations};
    state.counters["many_ms"] = {many_seconds * 1000, benchmark::Counter::kAvgIterations};
}
BENCHMARK(microbe_scaling)->Iterations(600)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::compounds
