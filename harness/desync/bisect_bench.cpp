#include <benchmark/benchmark.h>

#include "harness/io/console.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

/// Finding a fault in the last tick of a flood, against an allowance of 2 s plus 1.5 times running both sides in turn.
void bisect_against_running(benchmark::State& state) {
    const Workspace folder;
    folder.write("flood.toml",
                 "ticks = 1000\nsystems = ['water']\nworld.size = [512, 512, 64]\n[[build]]\ndo = 'terrain'\n"
                 "[[build]]\ndo = 'pour'\nbox = [[0, 0, 0], [200, 511, 45]]\n");
    const auto seconds_of = [&](const std::string& line, int exit_code) {
        const Stopwatch stopwatch;
        if (folder.shell(line).exit_code != exit_code) state.SkipWithError(("it went wrong: " + line).c_str());
        return stopwatch.seconds();
    };
    for ([[maybe_unused]] const auto iteration : state) {
        const std::string run = "retick run flood.toml --threads 1";
        const double both_s = seconds_of(run, 0) + seconds_of(run, 0);
        const double bisect_s = seconds_of(
            "retick bisect flood.toml --threads 1 --no-frames --with "
            "'retick --threads 1 --fault 1000:water:water.volume:100,100'",
            1);
        state.counters["both_s"] = both_s;
        state.counters["bisect_s"] = bisect_s;
        state.counters["ratio"] = bisect_s / (2 + 1.5 * both_s);
    }
}
BENCHMARK(bisect_against_running)->Iterations(1);

}  // namespace
}  // namespace retick
