// Each benchmark times two things in turn, so that both meet the same load, and reports the ratio of their medians.

#include <benchmark/benchmark.h>

#include <chrono>

#include "sim/systems/water/testing/flat_pipes.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

constexpr int rounds = 15;

using Work = std::function<void()>;

/// The time of one call, over a burst that is long enough to hide the change from the other side.
double microseconds_of(const Work& work, int burst) {
    work();
    const auto began = std::chrono::steady_clock::now();
    for (int call = 0; call < burst; ++call) work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count() / burst;
}

/// `ratio` is the first's time over the second's.
void compare(benchmark::State& state, const std::array<std::pair<std::string, Work>, 2>& sides, int burst) {
    std::array<std::vector<double>, 2> times;
    while (state.KeepRunning()) {
        for (std::size_t side = 0; side < 2; ++side) times[side].push_back(microseconds_of(sides[side].second, burst));
    }
    std::array<double, 2> medians{};
    for (std::size_t side = 0; side < 2; ++side) {
        std::ranges::sort(times[side]);
        medians[side] = times[side][times[side].size() / 2];
        state.counters[sides[side].first + "_us"] = medians[side];
    }
    state.counters["ratio"] = medians[0] / medians[1];
}

Work hashed_tick(Sandbox& box) {
    return [&box] {
        box.step();
        benchmark::DoNotOptimize(box.state_hash());
    };
}

double tiles_awake(const Sandbox& box) {
    return static_cast<double>(box.counter("water.tiles_awake")) / static_cast<double>(box.tick());
}

/// Ridges of water 8 columns wide, which keep every column moving.
std::int32_t ridge(int x) {
    return (3 + (x >> 3 & 1)) * voxel_units;
}

std::string sea_config(int side) {
    return water_config({side, side, 16}, "water.damping = 0");
}

/// With shores, every tile has part of a stepped island that the waves wash over. Roofs add a slab above the water in
/// every tile. For tunnels it lies in the water, which makes pressure. An arch is such a slab of only 3 by 3 columns.
enum class Sea : std::uint8_t { open, shores, arches, roofs, tunnels };

Sandbox make_sea(int side, Sea sea, int threads = 1, bool simd = true) {
    Sandbox box(sea_config(side), {.threads = threads, .simd = simd});
    std::vector<std::string> islands;
    for (int y = 20; sea != Sea::open && y + 24 < side; y += 64) {
        for (int x = 20; x + 24 < side; x += 64) {
            for (int z = 0; z < 5; ++z)
                islands.push_back(fill({{x + 2 * z, y + 2 * z, z}, {x + 24 - 2 * z, y + 24 - 2 * z, z}}));
        }
    }
    const int roof = sea == Sea::tunnels ? 3 : 8;
    for (int y = 8; sea >= Sea::roofs && y < side; y += tile_side)
        islands.push_back(fill({{0, y, roof}, {side - 1, y + 2, roof}}));
    for (int y = 8; sea == Sea::arches && y < side; y += tile_side) {
        for (int x = 8; x < side; x += tile_side) islands.push_back(fill({{x, y, 3}, {x + 2, y + 2, 3}}));
    }
    box.build(islands);
    const auto floors = box.view().read(floor);
    set_volumes(box, [&](int x, int y) { return std::max(0, ridge(x + y / 3) - floors.at(x, y) * voxel_units); });
    return box;
}

void water_plain_over_tuned(benchmark::State& state, Sea sea) {
    constexpr int side = 512;
    Sandbox box = make_sea(side, sea);
    Sandbox plain = make_sea(side, sea, 1, false);
    compare(state, {{{"plain", [&] { plain.step(); }}, {"tuned", [&] { box.step(); }}}}, 4);
    if (plain.state_hash() != box.state_hash()) state.SkipWithError("the two versions differ");
}

void water_hashed_over_bare_pipes(benchmark::State& state, Sea sea) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2")) return state.SkipWithError("the bare pipes are built for AVX2");
#endif
    constexpr int side = flat_pipes::side;
    Sandbox box = make_sea(side, sea);
    std::vector<std::int32_t> levels(std::size_t{side} * side);
    std::vector<std::int32_t> east(levels.size());
    std::vector<std::int32_t> north(levels.size());
    for (int cell = 0; cell < side * side; ++cell) levels[cell] = ridge(cell);
    const Work bare = [&] { flat_pipes::step(levels.data(), east.data(), north.data()); };
    compare(state, {{{"water", hashed_tick(box)}, {"bare", bare}}}, 10);
    state.counters["tiles_awake"] = tiles_awake(box);
}

void water_tunnels_over_open(benchmark::State& state) {
    Sandbox tunnels = make_sea(512, Sea::tunnels);
    Sandbox open = make_sea(512, Sea::open);
    compare(state, {{{"tunnels", hashed_tick(tunnels)}, {"open", hashed_tick(open)}}}, 4);
}

void water_arches_over_shores(benchmark::State& state) {
    Sandbox arches = make_sea(512, Sea::arches);
    Sandbox shores = make_sea(512, Sea::shores);
    compare(state, {{{"arches", hashed_tick(arches)}, {"shores", hashed_tick(shores)}}}, 4);
}

/// A lake 2 m deep, with waves all over it.
Sandbox make_lake(int length) {
    Sandbox box(water_config({length, 320, 48}, "water.damping = 0"));
    box.build();
    set_volumes(box, [](int x, int y) { return 36 * voxel_units + ridge(x + y / 3); });
    return box;
}

void water_tenfold_deep_lake(benchmark::State& state) {
    Sandbox large = make_lake(1280);
    Sandbox small = make_lake(128);
    compare(state, {{{"large", hashed_tick(large)}, {"small", hashed_tick(small)}}}, 4);
}

/// Waves on a shelf 15 cm deep, with a pit of 3 m in one corner, or 3 m deep all over.
Sandbox make_shelf(int pit_side) {
    constexpr int side = 512;
    Sandbox box(water_config({side, side, 72}, "water.damping = 0"));
    box.build(
        {fill({{0, 0, 0}, {side - 1, side - 1, 56}}), fill({{0, 0, 0}, {pit_side - 1, pit_side - 1, 56}}, "air")});
    set_volumes(box, [&](int x, int y) {
        return (std::max(x, y) < pit_side ? 57 * voxel_units : 0) + ridge(x + y / 3) * 3 / 4;
    });
    return box;
}

void water_pit_over_deep_lake(benchmark::State& state) {
    Sandbox pit = make_shelf(16);
    Sandbox deep = make_shelf(512);
    compare(state, {{{"pit", hashed_tick(pit)}, {"deep", hashed_tick(deep)}}}, 4);
}

/// Waves in a walled basin of 4 by 4 tiles, in a still lake.
Sandbox make_basin(int side) {
    Sandbox box(sea_config(side));
    const Box basin{{tile_side, tile_side, 0}, {5 * tile_side - 1, 5 * tile_side - 1, 15}};
    box.build({fill(basin.grown(1).clipped(Box::of_size({side, side, 16}))), fill(basin, "air")});
    const auto floors = box.view().read(floor);
    set_volumes(box, [&](int x, int y) {
        return floors.at(x, y) > 0 ? 0 : ridge(basin.contains(Int3{x, y, 0}) ? (x + y) / 4 : 0);
    });
    return box;
}

void water_large_over_small_sleeping_world(benchmark::State& state) {
    Sandbox large = make_basin(1024);
    Sandbox small = make_basin(256);
    compare(state, {{{"large", hashed_tick(large)}, {"small", hashed_tick(small)}}}, 50);
    state.counters["tiles_awake"] = tiles_awake(large);
}

void water_one_over_two_threads(benchmark::State& state, int side, int burst) {
    Sandbox one = make_sea(side, Sea::shores, 1);
    Sandbox two = make_sea(side, Sea::shores, 2);
    compare(state, {{{"one", hashed_tick(one)}, {"two", hashed_tick(two)}}}, burst);
}

BENCHMARK_CAPTURE(water_plain_over_tuned, open, Sea::open)->Iterations(rounds);
BENCHMARK_CAPTURE(water_plain_over_tuned, shores, Sea::shores)->Iterations(rounds);
BENCHMARK_CAPTURE(water_plain_over_tuned, roofs, Sea::roofs)->Iterations(rounds);
BENCHMARK_CAPTURE(water_plain_over_tuned, tunnels, Sea::tunnels)->Iterations(rounds);
BENCHMARK_CAPTURE(water_hashed_over_bare_pipes, roofs, Sea::roofs)->Iterations(rounds);
BENCHMARK_CAPTURE(water_hashed_over_bare_pipes, open, Sea::open)->Iterations(rounds);
BENCHMARK_CAPTURE(water_hashed_over_bare_pipes, shores, Sea::shores)->Iterations(rounds);
BENCHMARK(water_tunnels_over_open)->Iterations(rounds);
BENCHMARK(water_arches_over_shores)->Iterations(rounds);
BENCHMARK(water_tenfold_deep_lake)->Iterations(rounds);
BENCHMARK(water_pit_over_deep_lake)->Iterations(rounds);
BENCHMARK(water_large_over_small_sleeping_world)->Iterations(rounds);
BENCHMARK_CAPTURE(water_one_over_two_threads, large, 1024, 10)->Iterations(rounds);
BENCHMARK_CAPTURE(water_one_over_two_threads, medium, 128, 50)->Iterations(rounds);
BENCHMARK_CAPTURE(water_one_over_two_threads, small, 64, 50)->Iterations(rounds);

}  // namespace
}  // namespace retick::water
