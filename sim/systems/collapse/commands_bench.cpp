#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <string>
#include <vector>

#include "sim/testing/sandbox.hpp"

namespace retick::collapse {
namespace {

/// Many commands of one kind in one tick, each at a place of its own over a floor two voxels thick.
struct Flood {
    const char* systems;
    /// Both have {0} and {1} for x and y. The first, if any, is given in the tick before.
    const char* before;
    const char* command;
    int count;
};

std::vector<std::string> spread_out(const char* command, int count) {
    std::vector<std::string> commands;
    for (int index = 0; command != nullptr && index < count; ++index)
        commands.push_back(fmt::format(fmt::runtime(command), index % 120 * 4 + 2, index / 120 * 4 + 2));
    return commands;
}

double seconds_for(const Flood& flood, int count) {
    Sandbox box(fmt::format("world.size = [484, 484, 32]\n{}", flood.systems));
    box.build({"{do = 'fill', box = [[0, 0, 0], [483, 483, 1]], material = 'stone'}"});
    box.input(spread_out(flood.before, count));
    std::vector<Value> checked;
    for (const std::string& command : spread_out(flood.command, count))
        checked.push_back(box.check_command(toml_value(command)));
    const std::clock_t start = std::clock();
    box.step(checked);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// `x10_time` is the time of the tick over that with a tenth of the commands. Times are the least seen.
void many_commands(benchmark::State& state, Flood flood) {
    double few = 1e9;
    double many = 1e9;
    for ([[maybe_unused]] const auto iteration : state) {
        few = std::min(few, seconds_for(flood, flood.count / 10));
        many = std::min(many, seconds_for(flood, flood.count));
    }
    state.counters["ms"] = many * 1000;
    state.counters["x10_time"] = many / few;
}

constexpr const char* falling = "systems = ['collapse', 'undo']\nundo.strokes = 1000\ncollapse.pieces = 20000";
constexpr const char* rigid = "systems = ['collapse', 'bodies']\nbodies.bodies_max = 20000";
constexpr const char* dig_floor = "{{do = 'dig', box = [[{0}, {1}, 1], [{0}, {1}, 1]]}}";
constexpr const char* raise_post = "{{do = 'fill', box = [[{0}, {1}, 2], [{0}, {1}, 6]], material = 'wood'}}";
constexpr const char* cut_post = "{{do = 'dig', box = [[{0}, {1}, 3], [{0}, {1}, 3]]}}";
constexpr const char* make_body =
    "{{do = 'place', name = '{0} {1}', at = [{0}, {1}, 20], size = 2, material = 'wood'}}";

BENCHMARK_CAPTURE(many_commands, dig, Flood{"systems = ['collapse']", nullptr, dig_floor, 12000})->Iterations(2);
BENCHMARK_CAPTURE(many_commands, fill_with_undo, Flood{falling, nullptr, raise_post, 12000})->Iterations(2);
BENCHMARK_CAPTURE(many_commands, dig_to_rubble, Flood{falling, raise_post, cut_post, 12000})->Iterations(2);
BENCHMARK_CAPTURE(many_commands, dig_to_bodies, Flood{rigid, raise_post, cut_post, 12000})->Iterations(2);
BENCHMARK_CAPTURE(many_commands, undo, Flood{falling, raise_post, "{{do = 'undo'}}", 1000})->Iterations(2);
BENCHMARK_CAPTURE(many_commands, place, Flood{rigid, nullptr, make_body, 12000})->Iterations(2);
BENCHMARK_CAPTURE(many_commands, delete, Flood{rigid, make_body, "{{do = 'delete', body = '{0} {1}'}}", 12000})
    ->Iterations(2);
BENCHMARK_CAPTURE(many_commands, entity,
                  Flood{"systems = ['motion']\ndata.motion.kinds.crate.size = [0.1, 0.1, 0.1]", nullptr,
                        "{{do = 'entity', kind = 'crate', at = [{0}, {1}, 2]}}", 4000})
    ->Iterations(2);

/// `x100_time` is the time of a tick with 10,000 sleeping bodies over that with 100.
void sleeping_bodies(benchmark::State& state) {
    const auto asleep = [](int count) {
        Sandbox box(fmt::format("world.size = [484, 484, 8]\n{}", rigid));
        box.build(spread_out("{{do = 'place', at = [{0}, {1}, 1], size = 2, material = 'wood'}}", count));
        box.run(40);
        return box;
    };
    const auto seconds = [](Sandbox& box) {
        const std::clock_t start = std::clock();
        box.run(2000);
        return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    };
    Sandbox few = asleep(100);
    Sandbox many = asleep(10000);
    for ([[maybe_unused]] const auto iteration : state) state.counters["x100_time"] = seconds(many) / seconds(few);
}
BENCHMARK(sleeping_bodies)->Iterations(1);

}  // namespace
}  // namespace retick::collapse
