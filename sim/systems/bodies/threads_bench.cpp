#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>

#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

/// By the clock on the wall, for a tick while the pile becomes a heap.
double pile_milliseconds(RunOptions options) {
    constexpr int ticks = 60;
    Sandbox pile = collapsing_pile(20, 10, "bodies.fracture = false", std::move(options));
    pile.run(25);
    const auto start = std::chrono::steady_clock::now();
    pile.run(ticks);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / ticks;
}

/// 2,000 awake bodies on one thread and on two. Times are the least seen.
void bodies_threads(benchmark::State& state) {
    double alone = 1e9;
    double together = 1e9;
    for (auto _ : state) {
        alone = std::min(alone, pile_milliseconds({.threads = 1}));
        together = std::min(together, pile_milliseconds({.threads = 2}));
    }
    state.counters["one_ms"] = alone;
    state.counters["two_ms"] = together;
    state.counters["speedup"] = alone / together;
}
BENCHMARK(bodies_threads)->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::bodies
