#include <benchmark/benchmark.h>

#include <chrono>

#include "render/testing/scenes.hpp"

namespace retick::render {
namespace {

template <class Work>
double seconds_of(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A camera's rays over a landscape whose side is the argument, by turns accelerated and plain.
void traversal(benchmark::State& state) {
    const auto side = static_cast<int>(state.range(0));
    const auto scene = lake_scene({side, side, side / 4});
    const auto rays = camera_rays({point(side * 0.1, side * 0.05, side * 0.24), point(side * 0.5, side * 0.5, 0)});
    const auto cast = [&](Traversal how) { return seconds_of([&] { shared_tracer().cast(*scene, rays, how); }); };
    cast(Traversal::accelerated);
    cast(Traversal::plain);
    double accelerated_s = 0;
    double plain_s = 0;
    while (state.KeepRunning()) {
        const double taken_s = cast(Traversal::accelerated);
        state.SetIterationTime(taken_s);
        accelerated_s += taken_s;
        plain_s += cast(Traversal::plain);
    }
    state.counters["speedup"] = plain_s / accelerated_s;
}
BENCHMARK(traversal)->Arg(256)->Arg(1024)->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);

/// A golden frame of 640x360 that a lake and its shores fill, with as many instances as the argument.
void golden_frame(benchmark::State& state) {
    const auto scene = lake_scene({256, 256, 64});
    scatter_instances(*scene, static_cast<int>(state.range(0)));
    const Camera camera{point(20, 10, 90), point(110, 110, 10)};
    shared_tracer().draw(*scene, camera);
    while (state.KeepRunning()) shared_tracer().draw(*scene, camera);
    state.counters["rays_per_pixel"] =
        static_cast<double>(shared_tracer().stats().rays) / (camera.width * camera.height);
}
BENCHMARK(golden_frame)->Arg(0)->Arg(1000)->UseRealTime()->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::render
