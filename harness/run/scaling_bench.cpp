#include <benchmark/benchmark.h>

#include <algorithm>
#include <stdexcept>

#include "harness/io/console.hpp"
#include "harness/testing/scaling.hpp"
#include "harness/testing/workspace.hpp"

// The real program's cost at ten times the usual ticks, inputs or area, over its cost at the usual.

namespace retick {
namespace {

/// 256 voxels square. In a narrower world most birds are at an edge, and so have fewer neighbours to look at.
constexpr Scale usual{.ticks = 600, .inputs = 600, .plots = 16};

struct JobCost {
    Json counters;
    double peak_kib = 0;
    double seconds = 0;
};

/// GNU time reads the peak. A child of this process would report this process's own, if that were higher.
Json run_measured(const Workspace& workspace, const std::string& arguments, JobCost& cost) {
    const Stopwatch stopwatch;
    const ProgramRun run = workspace.shell("env time -f %M -o peak retick --json --quiet --threads 1 " + arguments);
    cost.seconds += stopwatch.seconds();
    if (run.exit_code != 0) throw std::runtime_error(run.all());
    cost.peak_kib = std::max(cost.peak_kib, std::stod(workspace.read("peak")));
    return run.json();
}

JobCost record_and_verify(const Scale& scale) {
    const Workspace workspace;
    workspace.write("plots.toml", scaled_scenario(scale));
    JobCost cost;
    cost.counters = run_measured(workspace, "run plots.toml --record plots.rtk", cost)["counters"];
    run_measured(workspace, "verify plots.rtk --jobs 1", cost);
    return cost;
}

void scaling(benchmark::State& state, int Scale::*grown) {
    Scale tenfold = usual;
    tenfold.*grown *= 10;
    for ([[maybe_unused]] const auto iteration : state) {
        JobCost idle;
        run_measured(Workspace(), "--version", idle);
        static const JobCost small = record_and_verify(usual);
        const JobCost large = record_and_verify(tenfold);
        state.counters["work_ratio"] = work_ratio(small.counters, large.counters);
        state.counters["memory_ratio"] = large.peak_kib / small.peak_kib;
        state.counters["time_ratio"] = large.seconds / small.seconds;
        // Without what the program and its libraries take before they read anything, which could hide a growth.
        state.counters["net_memory_ratio"] = (large.peak_kib - idle.peak_kib) / (small.peak_kib - idle.peak_kib);
        state.counters["usual_s"] = small.seconds;
    }
}

BENCHMARK_CAPTURE(scaling, ticks, &Scale::ticks)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(scaling, inputs, &Scale::inputs)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(scaling, area, &Scale::plots)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace retick
