#include <benchmark/benchmark.h>

#include <ctime>

#include "sim/systems/bodies/testing/bullet_peer.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

/// The blocks have begun to land on each other after the first, and are a heap after the second.
constexpr int falling_ticks = 25;
constexpr int timed_ticks = 60;

template <class Work>
double milliseconds_a_tick(Work work) {
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) * 1000 / CLOCKS_PER_SEC / timed_ticks;
}

struct Cost {
    double milliseconds = 1e9;
    double contacts = 0;
    double rows = 0;
};

void measure(Sandbox pile, Cost& cost) {
    pile.run(falling_ticks);
    const std::int64_t contacts = pile.counter("bodies.contacts");
    const std::int64_t rows = pile.counter("bodies.solver_rows");
    cost.milliseconds = std::min(cost.milliseconds, milliseconds_a_tick([&] { pile.run(timed_ticks); }));
    cost.contacts = static_cast<double>(pile.counter("bodies.contacts") - contacts) / timed_ticks;
    cost.rows = static_cast<double>(pile.counter("bodies.solver_rows") - rows) / timed_ticks;
}

/// 200 bodies of ten voxels on one thread: against Bullet, with stress, and ten times over. Times are the least seen.
void bodies_pile(benchmark::State& state) {
    constexpr const char* rigid = "bodies.fracture = false";
    Cost small;
    Cost stressed;
    Cost large;
    Cost bullet;
    for (auto _ : state) {
        measure(collapsing_pile(5, 4, rigid), small);
        BulletPeer peer(collapsing_pile(5, 4, rigid).view());
        peer.run(falling_ticks);
        bullet.milliseconds = std::min(bullet.milliseconds, milliseconds_a_tick([&] { peer.run(timed_ticks); }));
        measure(collapsing_pile(5, 4), stressed);
        measure(collapsing_pile(20, 10, rigid), large);
    }
    state.counters["ms"] = small.milliseconds;
    state.counters["bullet_ms"] = bullet.milliseconds;
    state.counters["over_bullet"] = small.milliseconds / bullet.milliseconds;
    state.counters["with_stress_ms"] = stressed.milliseconds;
    state.counters["contacts"] = small.contacts;
    state.counters["rows"] = small.rows;
    state.counters["x10_contacts"] = large.contacts / small.contacts;
    state.counters["x10_rows"] = large.rows / small.rows;
    state.counters["x10_time"] = large.milliseconds / small.milliseconds;
}
BENCHMARK(bodies_pile)->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::bodies
