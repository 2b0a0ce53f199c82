#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "sim/engine/schedule/workers.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

struct Ping {
    int number = 0;
};

constexpr Global<std::int32_t> early_steps{"early.steps"};
constexpr Global<std::int32_t> late_seen{"late.seen"};

class Early final : public System {
public:
    static constexpr SystemInfo info{.name = "early", .phase = Phase::weather, .period = 2};

    explicit Early(Setup& setup) {
        setup.owns(early_steps, "");
        setup.on<Ping>([](Tick& tick, const Ping& ping) {
            tick.warn("early hears " + std::to_string(ping.number));
            if (ping.number == 1) tick.send(Ping{3});
        });
        setup.command({.name = "ping", .apply = [](Tick& tick, const Value&) { tick.send(Ping{0}); }});
    }
    void start(Tick& tick) const override { tick.warn("early starts"); }
    void step(Tick& tick) const override {
        tick.write(early_steps).set(tick.read(early_steps) + 1);
        tick.send(Ping{1});
        tick.send(Ping{2});
        tick.warn("early steps");
    }
};

class Late final : public System {
public:
    static constexpr SystemInfo info{.name = "late", .phase = Phase::life};

    explicit Late(Setup& setup) {
        setup.owns(late_seen, "", {.fault = [](std::int64_t value) { return value + 100; }});
        setup.setting(Parameter::number("speed", 0, 1, "", "").otherwise("0.5"));
        setup.on<Ping>([](Tick& tick, const Ping& ping) { tick.warn("late hears " + std::to_string(ping.number)); });
        setup.command({.name = "refuse", .apply = [](Tick& tick, const Value&) { tick.decline("no"); }});
        setup.command({.name = "trespass", .apply = [](Tick& tick, const Value&) { tick.write(early_steps); }});
        setup.command({.name = "race", .apply = [](Tick& tick, const Value&) {
                           tick.parallel_for(1, [&](std::size_t) { tick.write(late_seen).set(5); });
                       }});
    }
    void step(Tick& tick) const override {
        tick.write(late_seen).set(tick.read(early_steps));
        tick.warn("late steps");
    }
};

constexpr Account poured{"ledger.poured"};

/// Grains that `pour` puts in one cell and that then drift east, a cell a tick, through a 2D or a 3D grid. A gate in a
/// 3D grid of single voxels stops those in the column of cells to its west.
template <class Grid, int CellSize>
class Drift final : public System {
public:
    static constexpr SystemInfo info{.name = "drift", .always_on = true};
    static constexpr Grid grains{"drift.grains"};
    static constexpr Grid3<std::uint8_t> gates{"drift.gates"};
    static constexpr bool is_flat = Grid::kind == FieldKind::grid2;

    explicit Drift(Setup& setup) : sleep_(setup.sleeps({grains, {grains, gates}, CellSize})) {
        setup.owns(grains, "", {.cell_size = CellSize});
        setup.owns(gates, "");
        setup.books(poured, "grains", "");
        setup.counts("grains", count);
        const std::vector at{Parameter::point("at", "")};
        setup.command(
            {"pour", "", at, [](Tick& tick, const Value& arguments) {
                 const Int3 voxel = arguments["at"].point();
                 const int amount = tick.random("amount").between(1, 1000);
                 add(tick, {voxel.x / CellSize, voxel.y / CellSize, is_flat ? 0 : voxel.z / CellSize}, amount);
                 tick.book(poured, amount);
             }});
        setup.command({"toggle", "", at, [](Tick& tick, const Value& arguments) {
                           const Int3 voxel = arguments["at"].point();
                           tick.write(gates).set(voxel, tick.read(gates).at(voxel) ^ 1);
                       }});
    }

    void step(Tick& tick) const override {
        const auto chunks = tick.awake(sleep_, [&](ChunkId chunk) { return !moves(tick, chunk).empty(); });
        std::vector<Moves> all(chunks.size());
        tick.parallel_for(chunks.size(), [&](std::size_t index) { all[index] = moves(tick, chunks[index]); });
        for (const Moves& some : all) {
            for (const auto& [cell, amount] : some) {
                add(tick, cell, -amount);
                add(tick, cell + Int3{1, 0, 0}, amount);
            }
        }
    }

private:
    using Moves = std::vector<std::pair<Int3, int>>;

    static int at(const typename Grid::Reader& grid, Int3 cell) {
        if constexpr (is_flat)
            return grid.at(cell.x, cell.y);
        else
            return grid.at(cell);
    }
    static void add(Tick& tick, Int3 cell, int amount) {
        const auto grid = tick.write(grains);
        if constexpr (is_flat)
            grid.set(cell.x, cell.y, at(grid, cell) + amount);
        else
            grid.set(cell, at(grid, cell) + amount);
    }
    static Moves moves(const View& view, ChunkId chunk) {
        const auto grid = view.read(grains);
        Moves found;
        if (!grid.field().is_stored(chunk)) return found;
        grid.layout().cells(chunk).for_each([&](Int3 cell) {
            const Int3 next = cell + Int3{1, 0, 0};
            if (at(grid, cell) == 0 || !grid.layout().contains(next)) return;
            if (view.read(gates).at(next * CellSize) == 0) found.emplace_back(cell, at(grid, cell));
        });
        return found;
    }
    static std::int64_t count(const View& view) {
        const auto grid = view.read(grains);
        std::int64_t sum = 0;
        Box::of_size(grid.layout().extent()).for_each([&](Int3 cell) { sum += at(grid, cell); });
        return sum;
    }

    Sleep sleep_;
};

Sandbox two_systems(const std::string& config = "systems = ['late', 'Early']") {
    return Sandbox("world.size = [8, 8, 8]\n" + config, {.threads = 1}, {system_type<Late>(), system_type<Early>()});
}

std::string told(const std::vector<Notice>& notices) {
    std::string all;
    for (const Notice& notice : notices) all += notice.message + "; ";
    return all;
}

TEST(Simulation, RunsPhasesPeriodsAndEventsInOrder) {
    Sandbox box = two_systems();
    EXPECT_EQ(told(box.build()), "early starts; ");
    EXPECT_EQ(told(box.input({"{do = 'PING'}", "{do = 'refuse'}"})),
              "early hears 0; late hears 0; refuse did nothing: no; late steps; ");
    EXPECT_EQ(told(box.step()),
              "early steps; early hears 1; late hears 1; early hears 2; late hears 2; early hears 3; "
              "late hears 3; late steps; ");
    box.run(4);
    EXPECT_EQ(box.view().read(late_seen), 3);
}

TEST(Simulation, ASystemThatIsOffReadsAsDefaults) {
    Sandbox box = two_systems("systems = ['late']");
    box.run(4);
    EXPECT_EQ(box.state_hash(), 0);
    EXPECT_EQ(box.view().read(Grid3<std::uint8_t>("early.grid")).at({1, 1, 1}), 0);
    EXPECT_EQ(box.view().read(Grid2<std::int64_t>("early.tiles")).at(1, 1), 0);
    EXPECT_TRUE(box.view().read(Table<Int3>("early.rows")).ids().empty());
    EXPECT_TRUE(box.view().read(Blob<int>("early.blobs")).get(1).empty());
    EXPECT_THAT(error_of([&] { box.input({"{do = 'ping'}"}); }), HasSubstr("add \"early\" to systems"));
}

TEST(Simulation, ResolvesAndRefusesConfigs) {
    EXPECT_EQ(two_systems().config().settings.to_string(), "{late = {speed = 0.5}}");
    EXPECT_THAT(error_of([] { two_systems("systems = ['lat']"); }), HasSubstr("did you mean \"late\""));
    EXPECT_THAT(error_of([] { two_systems("late.speed = 1"); }), HasSubstr("that system is off"));
    EXPECT_THAT(error_of([] { two_systems("systems = ['late']\n late.sped = 1"); }),
                HasSubstr("did you mean \"speed\""));
    EXPECT_THAT(error_of([] { Sandbox("world.size = [4096, 4096, 1024]"); }), HasSubstr("too large"));
}

TEST(Simulation, AFaultChangesOneValue) {
    Sandbox box = two_systems();
    box.run(4);
    EXPECT_FALSE(box.plant_fault("early.nothing", {}));
    EXPECT_FALSE(box.plant_fault("early.steps", {1, 2}));
    EXPECT_TRUE(box.plant_fault("early.steps", {}));
    EXPECT_TRUE(box.plant_fault("late.seen", {}));
    EXPECT_EQ(box.view().read(early_steps), 1);
    EXPECT_EQ(box.view().read(late_seen), 102);
}

TEST(SimulationDeathTest, OnlyTheOwnerWritesAndNotInAParallelPass) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_DEATH(two_systems().input({"{do = 'trespass'}"}), "late does not own early.steps");
    EXPECT_DEATH(two_systems().input({"{do = 'race'}"}), "inside a parallel pass");
}

class Drifting : public testing::TestWithParam<SystemType> {
protected:
    static constexpr int ticks = 90;

    /// The gate lies just over the edge of a chunk, and opens when the grains behind it have long been asleep.
    static Sandbox start(RunOptions options) {
        Sandbox box("world.size = [140, 40, 12]", std::move(options), {GetParam()});
        box.build({"{do = 'toggle', at = [128, 0, 0]}", "{do = 'pour', at = [120, 0, 0]}"});
        return box;
    }
    static std::vector<std::uint64_t> hashes_until(Sandbox& box, int last_tick) {
        std::vector<std::uint64_t> hashes;
        while (box.tick() < last_tick) {
            std::vector<std::string> inputs;
            if (box.tick() == 40) inputs = {"{do = 'toggle', at = [128, 0, 0]}"};
            if (box.tick() % 45 == 5) inputs = {"{do = 'pour', at = [124, 35, 9]}"};
            box.input(inputs);
            hashes.push_back(box.state_hash());
        }
        return hashes;
    }
};

TEST_P(Drifting, SleepThreadsAndOrderChangeNoHash) {
    Sandbox sleepless = start({.threads = 1, .sleep = false});
    const std::vector<std::uint64_t> expected = hashes_until(sleepless, ticks);
    EXPECT_EQ(expected[38], expected[39]);
    EXPECT_NE(expected[40], expected[41]);
    for (const int threads : {1, 2, 7}) {
        Sandbox box = start({.threads = threads, .shuffle_seed = threads - 1U});
        EXPECT_EQ(hashes_until(box, ticks), expected) << threads;
        EXPECT_LT(box.counter("drift.chunks_stepped") * 4, sleepless.counter("drift.chunks_stepped"));
    }
}

TEST_P(Drifting, ARestoredSnapshotHasTheSameFuture) {
    Sandbox box = start({.threads = 1});
    hashes_until(box, 7);
    const Snapshot snapshot = box.snapshot();
    const std::vector<std::uint64_t> future = hashes_until(box, ticks);
    Sandbox other = start({.threads = 1});
    for (Sandbox* restored : {&box, &other}) {
        restored->restore(snapshot);
        EXPECT_EQ(hashes_until(*restored, ticks), future);
    }
    box.restore(snapshot);
    box.drop_caches();
    EXPECT_EQ(hashes_until(box, ticks), future);
}

TEST_P(Drifting, TheLedgerBalancesUntilAFault) {
    Sandbox box = start({.threads = 1});
    hashes_until(box, 10);
    EXPECT_GT(box.balances().at(0).booked, 0);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    EXPECT_FALSE(box.plant_fault("drift.grains", {140, 0, 0}));
    EXPECT_TRUE(box.plant_fault("drift.grains", {0, 0, 0}));
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 1);
}

INSTANTIATE_TEST_SUITE_P(Grids, Drifting,
                         testing::Values(system_type<Drift<Grid2<int>, 1>>(), system_type<Drift<Grid2<int>, 2>>(),
                                         system_type<Drift<Grid3<int>, 1>>(), system_type<Drift<Grid3<int>, 4>>()));

TEST(Workers, ReallyStartAsManyThreadsAsAsked) {
    for (const std::size_t threads : {1, 2, 7}) {
        std::mutex mutex;
        std::condition_variable arrival;
        std::set<std::thread::id> seen;
        // Each task holds its thread until all have come. The time limit only keeps a failure from hanging.
        Workers(static_cast<int>(threads), 0).run(threads, [&](std::size_t) {
            std::unique_lock lock(mutex);
            seen.insert(std::this_thread::get_id());
            arrival.notify_all();
            arrival.wait_for(lock, std::chrono::seconds(10), [&] { return seen.size() == threads; });
        });
        EXPECT_EQ(seen.size(), threads);
    }
}

TEST(Workers, AShuffleRunsEachTaskOnceInAnotherOrder) {
    std::vector<std::size_t> order;
    Workers(1, 5).run(8, [&](std::size_t index) { order.push_back(index); });
    EXPECT_THAT(order, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    EXPECT_FALSE(std::ranges::is_sorted(order));
}

}  // namespace
}  // namespace retick
