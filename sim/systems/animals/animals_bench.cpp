#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "sim/testing/sandbox.hpp"

namespace retick::animals {
namespace {

/// Birds over flat land, one to a square metre.
struct Aviary {
    explicit Aviary(int count)
        : side(static_cast<int>(std::lround(std::sqrt(count) * 20))),
          box(fmt::format("systems = ['animals']\nworld.size = [{0}, {0}, 64]", side)) {
        box.build({fmt::format(
            "{{do = 'animals.release', species = 'bird', count = {0}, box = [[0, 0, 24], [{1}, {1}, 56]]}}", count,
            side - 1)});
        box.hash();
    }

    void run(int ticks) {
        const auto start = std::chrono::steady_clock::now();
        for (; ticks > 0; --ticks) {
            box.run(1);
            box.hash();
        }
        elapsed += std::chrono::steady_clock::now() - start;
    }
    double work() const { return static_cast<double>(box.counter("animals.moved") + box.counter("animals.looks")); }

    int side;
    Sandbox box;
    std::chrono::duration<double, std::milli> elapsed{};
};

/// A tick with its hash on one thread, for 1,000 birds and for 10,000 at the same density, while they form flocks.
void bird_scaling(benchmark::State& state) {
    constexpr int batch = 10;
    Aviary few(1'000);
    Aviary many(10'000);
    while (state.KeepRunningBatch(batch)) {
        few.run(batch);
        many.run(batch);
    }
    state.counters["few_ms"] = {few.elapsed.count(), benchmark::Counter::kAvgIterations};
    state.counters["many_ms"] = {many.elapsed.count(), benchmark::Counter::kAvgIterations};
    state.counters["time_ratio"] = many.elapsed / few.elapsed;
    state.counters["work_ratio"] = many.work() / few.work();
}
BENCHMARK(bird_scaling)->Iterations(300)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::animals
