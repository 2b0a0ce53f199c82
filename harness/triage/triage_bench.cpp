#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <array>

#include "harness/io/console.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

constexpr int inbox_reports = 100;

/// Ten of each fault, and fifty that are clean, cut short or no replay. They lie in ten folders, under equal names.
void fill_inbox(const Workspace& folder) {
    for (int sender = 0; sender < inbox_reports / 10; ++sender) {
        const int tick = 200 + 20 * sender;
        const auto record = [&](std::string_view name, const std::string& more, const std::string& options = "") {
            folder.write("made.toml", fmt::format(R"(
                ticks = 600
                systems = ["water", "fragile", "reckless"]
                world.size = [96, 96, 24]
                build = [{{do = "pour", box = [[0, 0, 0], [{}, 95, 9]]}}, {{do = "arm", trap = 1}}]
                probe = [{{name = "volume", of = "water.volume"}}]
                {})",
                                                  20 + sender, more));
            folder.shell(fmt::format("mkdir -p in/{0}; retick_buggy run made.toml --record in/{0}/{1}.rtk {2}", sender,
                                     name, options));
        };
        record("a", fmt::format("input = [{{tick = {}, do = 'strike', trap = 1}}]", tick));
        record("b", fmt::format("input = [{{tick = {}, do = 'reckless.left'}}]", tick));
        record("c", fmt::format("expect = [{{probe = 'volume', tick = {}, max = 0}}]", tick));
        record("d", "", fmt::format("--fault {}:water:water.volume:2,2", tick));
        record("e", "", fmt::format("--fault {}:commands:terrain.material:9,9,1", tick));
        record("f", "");
        folder.shell(
            fmt::format("cd in/{}; cp f.rtk g.rtk; cp f.rtk h.rtk; head -c 9000 f.rtk > i.rtk; date > j.rtk", sender));
    }
}

/// With its page and its frames, against `verify` of each report, two at a time.
void triage_against_verifying(benchmark::State& state) {
    const Workspace folder;
    fill_inbox(folder);
    const std::array<std::string, 2> sides{"ls in/*/* | xargs -P 2 -n 1 retick_buggy verify --threads 1 --jobs 1",
                                           "retick_buggy triage in --jobs 2 --out sorted --json"};
    std::array<double, 2> seconds{};
    for ([[maybe_unused]] const auto iteration : state) {
        ProgramRun run;
        for (std::size_t side = 0; side < sides.size(); ++side) {
            const Stopwatch stopwatch;
            run = folder.shell(sides.at(side));
            seconds.at(side) += stopwatch.seconds();
        }
        const Json result = run.json();
        if (result["groups"].items().size() != 5 || result["replays"].items().size() != inbox_reports)
            state.SkipWithError("the reports are not in five groups");
    }
    state.counters["verify_s"] = seconds[0];
    state.counters["triage_s"] = seconds[1];
    state.counters["ratio"] = seconds[1] / seconds[0];
}
BENCHMARK(triage_against_verifying)->Iterations(1);

}  // namespace
}  // namespace retick
