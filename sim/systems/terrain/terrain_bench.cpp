#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

/// From nothing to the hash of tick 0. The peak is the whole process's, so run this alone to read it.
void build_landscape(benchmark::State& run) {
    for ([[maybe_unused]] const auto iteration : run) {
        Sandbox box("world.size = [1024, 1024, 256]", {.threads = static_cast<int>(run.range())});
        box.build({"{do = 'terrain'}"});
        benchmark::DoNotOptimize(box.state_hash());
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    run.counters["peak_mib"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

/// With undo on, terrain also lists what it replaces.
void build_glade(benchmark::State& run) {
    for ([[maybe_unused]] const auto iteration : run) {
        Sandbox box("systems = ['undo']\n world.size = [512, 512, 256]", {.threads = static_cast<int>(run.range())});
        box.build(
            {"{do = 'terrain', height = 40, relief = 14, crag = [[190, 330, 30], [511, 511, 215]], "
             "pond = [[70, 130, 22], [230, 250, 34]], grass = 0.45, flowers = 0.6, "
             "props = {boulder = 9, stone = 24, log = 4, bush = 16}}"});
        benchmark::DoNotOptimize(box.state_hash());
    }
}

BENCHMARK(build_glade)->ArgName("threads")->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(build_landscape)->ArgName("threads")->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick
