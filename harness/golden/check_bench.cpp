#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/io/console.hpp"
#include "harness/io/quoting.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

/// The shipped suite without frames, on one core and on two. Each side's best of three turns counts.
void check_side_by_side(benchmark::State& state) {
    const Workspace folder;
    const std::string check =
        "cd " + shell_word(std::filesystem::current_path().string()) + " && retick check --no-frames ";
    const std::array<std::string, 2> sides{"--jobs 1 --threads 1", "--jobs 2"};
    std::array<double, 2> best_s{HUGE_VAL, HUGE_VAL};
    for ([[maybe_unused]] const auto iteration : state) {
        std::array<ProgramRun, 2> runs;
        for (std::size_t side = 0; side < sides.size(); ++side) {
            const Stopwatch stopwatch;
            runs.at(side) = folder.shell(check + sides.at(side));
            best_s.at(side) = std::min(best_s.at(side), stopwatch.seconds());
        }
        if (runs[0].exit_code != 0) state.SkipWithError("the suite does not pass");
        if (runs[0].all() != runs[1].all()) state.SkipWithError("the output depends on the jobs");
    }
    state.counters["one_job_s"] = best_s[0];
    state.counters["two_jobs_s"] = best_s[1];
    state.counters["times_faster"] = best_s[0] / best_s[1];
}
BENCHMARK(check_side_by_side)->Iterations(3);

}  // namespace
}  // namespace retick
