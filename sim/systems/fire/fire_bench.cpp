#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>

#include "sim/testing/sandbox.hpp"

namespace retick::fire {
namespace {

constexpr int rounds = 15;
/// A whole number of clearings and of steps of the smoke.
constexpr int ticks_per_round = 60;

/// A grass fire on a front of some length, running downwind in a band of steady depth.
Sandbox make_front(int length) {
    Sandbox box(fmt::format("systems = ['sky', 'fire']\nworld.size = [160, {}, 32]", length));
    const auto across = [&](int west, int east, int z) {
        return fmt::format("box = [[{0}, 0, {2}], [{1}, {3}, {2}]]", west, east, z, length - 1);
    };
    box.build({fmt::format("{{do = 'fill', {}, material = 'turf'}}", across(0, 159, 0)),
               fmt::format("{{do = 'fill', {}, material = 'grass'}}", across(0, 159, 1)),
               "{do = 'weather', mood = 'clear', wind = [3, 0]}",
               fmt::format("{{do = 'ignite', {}}}", across(0, 0, 1))});
    box.run(std::int64_t{8} * ticks_per_second);
    return box;
}

/// Runs a round of whole ticks with their hashes, and returns its time for each step of each burning voxel.
double nanoseconds_per_voxel(Sandbox& box) {
    const std::int64_t before = box.counter("fire.voxels_burning");
    const auto began = std::chrono::steady_clock::now();
    for (int tick = 0; tick < ticks_per_round; ++tick) {
        box.step();
        benchmark::DoNotOptimize(box.state_hash());
    }
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - began;
    return time.count() / static_cast<double>(box.counter("fire.voxels_burning") - before);
}

/// The two fires take turns, so that both meet the same load. Each one's best round counts.
void fire_cost_per_voxel_at_ten_times_the_size(benchmark::State& state) {
    Sandbox small = make_front(128);
    Sandbox large = make_front(1280);
    double small_ns = nanoseconds_per_voxel(small);
    double large_ns = nanoseconds_per_voxel(large);
    while (state.KeepRunning()) {
        small_ns = std::min(small_ns, nanoseconds_per_voxel(small));
        large_ns = std::min(large_ns, nanoseconds_per_voxel(large));
    }
    state.counters["small_burning"] = small.measure("{of = 'fire.burning'}");
    state.counters["large_burning"] = large.measure("{of = 'fire.burning'}");
    state.counters["small_ns"] = small_ns;
    state.counters["large_ns"] = large_ns;
    state.counters["ratio"] = large_ns / small_ns;
}

BENCHMARK(fire_cost_per_voxel_at_ten_times_the_size)->Iterations(rounds);

}  // namespace
}  // namespace retick::fire
