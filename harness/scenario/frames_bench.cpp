#include <benchmark/benchmark.h>

#include "harness/run/session.hpp"
#include "harness/scenario/frames.hpp"

namespace retick {
namespace {

/// The glade's first camera at 640x360 and golden quality, at the tick that is the argument. Run it from the checkout's
/// root.
void glade_frame(benchmark::State& state) {
    const Source source = Source::open("scenarios/glade.toml", built_in_systems());
    Session session(source, {});
    session.seek(state.range());
    const View view = session.simulation().view();
    Camera camera = camera_of(source.scenario().frames.front(), view.world().size);
    camera.width = 640;
    camera.height = 360;
    Renderer renderer;
    renderer.render(view, camera);
    while (state.KeepRunning()) renderer.render(view, camera);
    state.counters["rays_per_pixel"] = static_cast<double>(renderer.stats().rays) / (camera.width * camera.height);
}
BENCHMARK(glade_frame)
    ->Arg(280)
    ->Arg(840)
    ->Iterations(3)
    ->UseRealTime()
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick
