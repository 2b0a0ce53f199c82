#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "sim/systems/hex/testing/worlds.hpp"

namespace retick::hex {
namespace {

/// Objects in all three layers, two for every five cells, which collide, cohere, merge and react.
struct Crowd {
    explicit Crowd(int count) : box(plane_config(side_for(count), side_for(count))) {
        std::vector<std::string> commands;
        for (const auto& [type, percent] :
             {std::pair("moss", 33), {"water", 25}, {"fire", 2}, {"rock", 7}, {"mist", 33}}) {
            commands.push_back(
                fmt::format("{{do = 'hex.scatter', type = '{}', count = {}, speed = 3}}", type, count * percent / 100));
        }
        box.build(commands);
        box.hash();
    }

    static int side_for(int count) { return static_cast<int>(std::lround(std::sqrt(count * 2.5))); }

    void step() {
        const auto start = std::chrono::steady_clock::now();
        box.run(1);
        box.hash();
        seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    double work() const { return static_cast<double>(box.counter("hex.bodies_passed") + box.counter("hex.pairs")); }

    Sandbox box;
    double seconds = 0;
};

/// A tick with its hash on one thread, for 10,000 objects and for 100,000 at the same density.
void hex_scaling(benchmark::State& state) {
    constexpr int ticks_in_a_row = 10;
    Crowd small(10'000);
    Crowd large(100'000);
    while (state.KeepRunningBatch(ticks_in_a_row)) {
        for (int tick = 0; tick < ticks_in_a_row; ++tick) small.step();
        for (int tick = 0; tick < ticks_in_a_row; ++tick) large.step();
    }
    state.counters["work_ratio"] = large.work() / small.work();
    state.counters["time_ratio"] = large.seconds / small.seconds;
    state.counters["small_ms"] = {small.seconds * 1000, benchmark::Counter::kAvgIterations};
    state.counters["large_ms"] = {large.seconds * 1000, benchmark::Counter::kAvgIterations};
}
BENCHMARK(hex_scaling)->Iterations(60)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::hex
