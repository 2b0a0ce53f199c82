#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <vector>

#include "sim/systems/bodies/store.hpp"
#include "sim/systems/bodies/testing/jolt_peer.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

float float_of(Real value) {
    return static_cast<float>(static_cast<double>(value.raw) / Real::unit);
}

template <class Work>
double seconds_of(Work work) {
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Runs a scene of boxes of one material in both engines. Times are the least seen, and a drift is how far the last
/// body ends from where it began.
template <class Make>
void race(benchmark::State& state, int untimed_ticks, int ticks, Make make) {
    double ours = 1e9;
    double theirs = 1e9;
    for (auto _ : state) {
        Sandbox sandbox = make();
        const View view = sandbox.view();
        const Real voxel = Real::of(view.world().voxel);
        const auto metres = [&](const Vector& a) {
            return std::array{float_of(a.x * voxel), float_of(a.y * voxel), float_of(a.z * voxel)};
        };
        std::vector<JoltPeer::Block> blocks;
        RowId last = 0;
        view.read(body_table).for_each([&](RowId id, const Body& body) {
            const auto& [axis, scalar] = body.rotation;
            blocks.push_back({metres(shape_of_body(view, id)->half),
                              metres(body.position),
                              {float_of(axis.x), float_of(axis.y), float_of(axis.z), float_of(scalar)}});
            last = id;
        });
        const Substance& substance = view.shared<Rules>()[view.read(cell_lists).get(last)[0].material()];
        JoltPeer peer({metres(Vector::of(view.world().size)), float_of(Real::of(view.world().gravity)),
                       float_of(substance.friction), float_of(substance.elasticity), blocks});
        sandbox.run(untimed_ticks);
        peer.run(untimed_ticks);
        ours = std::min(ours, seconds_of([&] { sandbox.run(ticks); }));
        theirs = std::min(theirs, seconds_of([&] { peer.run(ticks); }));
        const auto drift = [&](const std::array<float, 3>& end) {
            const auto [x, y, z] = blocks.back().position;
            return 1000 * std::hypot(end[0] - x, end[1] - y, end[2] - z);
        };
        state.counters["drift_mm"] = drift(metres(sandbox.view().read(body_table).find(last)->position));
        state.counters["jolt_drift_mm"] = drift(peer.position(blocks.size() - 1));
    }
    state.counters["ms"] = ours * 1000 / ticks;
    state.counters["jolt_ms"] = theirs * 1000 / ticks;
    state.counters["over_jolt"] = ours / theirs;
}

/// Wooden cubes of 20 cm. Each level is one cube narrower than the last, or else there is one cube on each.
Sandbox stacked_cubes(int levels, bool narrows) {
    Sandbox sandbox(
        fmt::format("systems = ['bodies']\nworld.size = [{0}, 64, {0}]\nbodies.sleep = false", 4 * levels + 32));
    std::vector<std::string> commands;
    for (int level = 0; level < levels; ++level) {
        for (int place = 0; place < (narrows ? levels - level : 1); ++place) {
            const Int3 low{16 + (narrows ? 2 * level : 0) + 4 * place, 30, 4 * level};
            commands.push_back(block(std::to_string(commands.size()), {low, low + Int3{3, 3, 3}}, "wood"));
        }
    }
    sandbox.build(commands);
    return sandbox;
}

void jolt_pyramid(benchmark::State& state) {
    race(state, 0, 600, [] { return stacked_cubes(15, true); });
}
BENCHMARK(jolt_pyramid)->Iterations(2)->Unit(benchmark::kMillisecond);

void jolt_column(benchmark::State& state) {
    race(state, 0, 600, [] { return stacked_cubes(20, false); });
}
BENCHMARK(jolt_column)->Iterations(2)->Unit(benchmark::kMillisecond);

void jolt_pile(benchmark::State& state) {
    const bool is_large = state.range(0) == 2000;
    race(state, 25, 60,
         [&] { return collapsing_pile(is_large ? 20 : 5, is_large ? 10 : 4, "bodies.fracture = false"); });
}
BENCHMARK(jolt_pile)->Arg(200)->Arg(2000)->Iterations(2)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::bodies
