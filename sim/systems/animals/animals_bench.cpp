#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "sim/space/box_tree.hpp"
#include "sim/systems/animals/flock.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::animals {
namespace {

/// Birds over flat land, one to a square metre.
struct Aviary {
    explicit Aviary(int count)
        : side(static_cast<int>(std::lround(std::sqrt(count) * 20))),
          box(fmt::format("systems = ['animals']\nworld.size = [{0}, {0}, 64]", side)) {
        box.build({fmt::format(
            "{{do = 'animals.release', species = 'bird', count = {0}, box = [[0, 0, 24], [{1}, {1}, 56]]}}", count,
            side - 1)});
        box.hash();
    }

    void run(int ticks) {
        const auto start = std::chrono::steady_clock::now();
        for (; ticks > 0; --ticks) {
            box.run(1);
            box.hash();
        }
        elapsed += std::chrono::steady_clock::now() - start;
    }
    double work() const { return static_cast<double>(box.counter("animals.moved") + box.counter("animals.looks")); }

    int side;
    Sandbox box;
    std::chrono::duration<double, std::milli> elapsed{};
};

/// A tick with its hash on one thread, for 1,000 birds and for 10,000 at the same density, while they form flocks.
void bird_scaling(benchmark::State& state) {
    constexpr int batch = 10;
    Aviary few(1'000);
    Aviary many(10'000);
    while (state.KeepRunningBatch(batch)) {
        few.run(batch);
        many.run(batch);
    }
    state.counters["few_ms"] = {few.elapsed.count(), benchmark::Counter::kAvgIterations};
    state.counters["many_ms"] = {many.elapsed.count(), benchmark::Counter::kAvgIterations};
    state.counters["time_ratio"] = many.elapsed / few.elapsed;
    state.counters["work_ratio"] = many.work() / few.work();
}
BENCHMARK(bird_scaling)->Iterations(300)->Unit(benchmark::kMillisecond);

/// Why a flock keeps cell lists: finding everyone's neighbours among 10,000 birds that all move, against the same with
/// the tree that the index of occupants would have to rebuild and search.
void crowd_neighbours(benchmark::State& state) {
    Aviary aviary(10'000);
    aviary.run(120);
    std::vector<Mate> mates;
    aviary.box.view().read(creatures).for_each([&](RowId id, const Animal& bird) {
        mates.push_back({bird.position, bird.velocity, id});
    });
    const Species& bird = aviary.box.view().shared<Fauna>().named("bird");

    std::chrono::duration<double> by_lists{};
    std::chrono::duration<double> by_tree{};
    for ([[maybe_unused]] auto iteration : state) {
        const auto start = std::chrono::steady_clock::now();
        const Flock flock(bird, mates);
        std::int64_t looks = 0;
        for (const Mate& mate : mates) benchmark::DoNotOptimize(flock.pull_on(mate, looks));
        const auto middle = std::chrono::steady_clock::now();

        std::vector<Box> boxes;
        for (const Mate& mate : mates) boxes.push_back({mate.position.cell(), mate.position.cell()});
        const space::BoxTree tree(boxes);
        std::vector<std::uint32_t> found;
        for (std::size_t self = 0; self < mates.size(); ++self) {
            tree.find(boxes[self].grown(bird.sight.floor() + 1), found);
            Company company(bird, mates[self]);
            for (const std::uint32_t other : found) company.add(mates[other]);
            benchmark::DoNotOptimize(company.pull());
        }
        by_lists += middle - start;
        by_tree += std::chrono::steady_clock::now() - middle;
    }
    state.counters["tree_over_lists"] = by_tree / by_lists;
}
BENCHMARK(crowd_neighbours)->Iterations(20)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace retick::animals
