#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

/// Runs a scene on vectors and one face at a time, and holds every tick's state equal.
void expect_plain(const std::string& config, const std::function<void(Sandbox&)>& begin, int ticks,
                  const std::function<std::vector<std::string>(int tick)>& inputs = {}) {
    SCOPED_TRACE(config);
    Sandbox tuned(config, {.threads = 2});
    Sandbox plain(config, {.threads = 1, .sleep = false, .simd = false});
    for (Sandbox* box : {&tuned, &plain}) begin(*box);
    const std::int64_t unbooked = imbalance(tuned);
    for (int tick = 1; tick <= ticks; ++tick) {
        for (Sandbox* box : {&tuned, &plain}) box->input(inputs ? inputs(tick) : std::vector<std::string>());
        ASSERT_EQ(tuned.state_hash(), plain.state_hash()) << "tick " << tick;
    }
    EXPECT_EQ(imbalance(tuned), unbooked);
}

void expect_plain_in_caves(Int3 size, const std::string& settings, Random random, int ticks) {
    expect_plain(
        water_config(size, settings), [&](Sandbox& box) { box.build(random_caves(random, size)); }, ticks,
        [&](int tick) {
            return tick % 7 == 0 ? std::vector{random_edit(random.with(-tick), size)} : std::vector<std::string>();
        });
}

TEST(WaterEquivalence, TunedEqualsPlainInRandomCaves) {
    const std::array<std::string, 3> settings{"", "water.damping = 0", "world.voxel = 0.25"};
    for (int seed = 0; seed < 6; ++seed) {
        const Random random(seed, "caves");
        const Int3 size{random.at(0, 0).between(1, 100), random.at(0, 1).between(1, 70),
                        random.at(0, 2).between(3, 40)};
        expect_plain_in_caves(size, settings[seed % settings.size()], random, 60);
    }
    expect_plain_in_caves({64, 32, 16}, "", Random(0, "whole tiles"), 60);
    expect_plain_in_caves({33, 34, 9}, "", Random(0, "slivers of tiles"), 60);
}

TEST(WaterEquivalence, TunedEqualsPlainAtTheEndsOfEveryRange) {
    for (const std::string world :
         {"world.voxel = 0.005\nworld.gravity = 50\n", "world.voxel = 4\nworld.gravity = 0.01\n",
          "world.voxel = 1\nworld.gravity = 5\n", "world.gravity = 0\n"}) {
        for (const std::string water :
             {"water = {damping = 0, smoothing = 0, film = 0.0001}",
              "water = {damping = 20, smoothing = 0.25, film = 1}", "water = {damping = 0, smoothing = 0.25}"}) {
            expect_plain_in_caves({12, 9, 1024}, world + water, Random(1, "tall"), 30);
        }
    }
}

TEST(WaterEquivalence, TunedEqualsPlainOnOpenShores) {
    // Steps and thin sheets, so that spans run dry on every edge and corner of a tile; and a few roofs to wash under.
    const Int3 size{3 * tile_side + 1, 3 * tile_side - 2, 12};
    for (const std::string settings :
         {"water.damping = 0", "water.film = 0.0001", "water.film = 1", "world.voxel = 0.005"}) {
        const Random random(0, settings);
        std::vector<std::string> commands{fill({{31, 40, 4}, {33, 44, 4}}), fill({{70, 62, 2}, {70, 65, 2}})};
        for (int step = 0; step < 300; ++step) {
            const Int3 low{random.at(step, 0).below(size.x - 2), random.at(step, 1).below(size.y - 2), 0};
            commands.push_back(fill({low, low + Int3{2, 2, step % 4}}));
        }
        const auto begin = [&](Sandbox& box) {
            box.build(commands);
            set_volumes(box, [&](int x, int y) {
                return x > 50 && y > 50 ? 0
                                        : random.at(x, y).below(5 * voxel_units) >> random.with(1).at(x, y).below(12);
            });
        };
        expect_plain(water_config(size, settings), begin, 20);
    }
}

TEST(WaterEquivalence, ManyTilesHashThemselvesRightly) {
    Sandbox box(water_config({20 * tile_side - 5, 15 * tile_side - 9, 4}), {.threads = 2});
    box.build();
    set_volumes(box, [](int x, int y) { return Random(0, "choppy").at(x, y).below(3 * voxel_units); });
    for (int tick = 0; tick < 3; ++tick) {
        box.run(1);
        EXPECT_EQ(box.state_hash(), StateHash(box.state()).update().hash);
    }
}

constexpr Int3 story_size{110, 70, 20};
constexpr int story_ticks = 90;

/// The hashes from now to the end of a story of edits, pours and drains.
std::vector<std::uint64_t> finish_story(Sandbox& box, bool drop_caches = false) {
    std::vector<std::uint64_t> hashes;
    while (box.tick() < story_ticks) {
        const Random random = Random(5, "story").with(box.tick());
        const Int3 corner{random.below(story_size.x - 4), 30, 0};
        const Box place{corner, corner + Int3{3, 20, story_size.z - 1}};
        std::vector<std::string> commands;
        if (box.tick() % 5 == 0) commands.push_back(random_edit(random, story_size));
        if (box.tick() % 20 == 10) commands.push_back(box.tick() % 40 == 10 ? pour(place) : drain(place));
        if (drop_caches) box.drop_caches();
        box.input(commands);
        hashes.push_back(box.state_hash());
    }
    return hashes;
}

/// Water at one end of a world that is dry, and so asleep, at the other.
Sandbox begin_story(RunOptions options) {
    Sandbox box(water_config(story_size), std::move(options));
    std::vector<std::string> commands = random_caves(Random(5, "caves"), story_size);
    commands.push_back(drain({{28, 0, 0}, story_size - Int3{1, 1, 1}}));
    box.build(commands);
    return box;
}

TEST(WaterEquivalence, NoWayOfRunningChangesAHash) {
    const auto hashes_with = [](RunOptions options, bool drop_caches = false) {
        Sandbox box = begin_story(std::move(options));
        return finish_story(box, drop_caches);
    };
    const std::vector<std::uint64_t> expected = hashes_with({.threads = 1});
    EXPECT_EQ(hashes_with({.threads = 1, .sleep = false}), expected);
    EXPECT_EQ(hashes_with({.threads = 1, .simd = false}), expected);
    EXPECT_EQ(hashes_with({.threads = 2}), expected);
    EXPECT_EQ(hashes_with({.threads = 7}), expected);
    EXPECT_EQ(hashes_with({.threads = 7, .shuffle_seed = 9}), expected);
    EXPECT_EQ(hashes_with({.threads = 1}, true), expected);
    // Where the processor has the widest vectors, no other test comes to the narrower ones.
    hwy::DisableTargets(HWY_AVX3);
    EXPECT_EQ(hashes_with({.threads = 1}), expected);
    hwy::DisableTargets(0);
}

TEST(WaterEquivalence, TilesThatABasinKeepsIdleChangeNoHash) {
    // Drips and drains all over dry caves, so that tiles keep joining and leaving their basins.
    constexpr Int3 size{150, 130, 14};
    std::array boxes{Sandbox(water_config(size)), Sandbox(water_config(size))};
    std::vector<std::string> commands = random_caves(Random(3, "caves"), size);
    commands.push_back(drain(Box::of_size(size)));
    for (Sandbox& box : boxes) box.build(commands);
    for (int tick = 0; tick < 200; ++tick) {
        const Random random = Random(3, "drips").with(tick);
        const auto place = [&](int key, Int3 extent) {
            const Int3 low{random.at(key, 0).below(size.x), random.at(key, 1).below(size.y), 0};
            return Box{low, low + extent}.clipped(Box::of_size(size));
        };
        commands = {pour(place(0, {2, 2, 9})), drain(place(1, {40, 40, size.z}))};
        if (tick % 50 == 49) commands.push_back(random_edit(random, size));
        boxes[1].drop_caches();
        for (Sandbox& box : boxes) box.input(commands);
        ASSERT_EQ(boxes[0].state_hash(), boxes[1].state_hash()) << "tick " << tick;
    }
}

TEST(WaterEquivalence, ARestoredSnapshotHasTheSameFuture) {
    Sandbox box = begin_story({.threads = 1});
    box.run(30);
    const Snapshot snapshot = box.snapshot();
    const std::vector<std::uint64_t> expected = finish_story(box);
    box.restore(snapshot);
    EXPECT_EQ(finish_story(box), expected);
}

TEST(WaterEquivalence, AFaultAnywhereIsHarmlessAndTheSameWithoutSleep) {
    constexpr Int3 size{36, 8, 12};
    const std::array<FieldName, 10> fields{volume, pressure,   floor,      ceiling,   flow_x,
                                           flow_y, velocity_x, velocity_y, displaced, sag};
    std::array boxes{Sandbox(water_config(size)), Sandbox(water_config(size), {.threads = 1, .sleep = false})};
    std::int64_t planted = 0;
    for (Sandbox& box : boxes) box.build(random_caves(Random(2, "caves"), size));
    for (int tick = 0; tick < 600; ++tick) {
        const Random random = Random(0, "faults").with(tick);
        const FieldName& field = fields[tick % fields.size()];
        const Int3 at{random.at(0, 0).below(size.x), random.at(0, 1).below(size.y),
                      random.at(0, 2).below(tick % 7 + 1)};
        if (field.key == volume.key) planted += boxes[0].view().read(volume).at(at.x, at.y, at.z) > 0 ? -1 : 1;
        for (Sandbox& box : boxes) {
            ASSERT_TRUE(box.plant_fault(field.name, {at.x, at.y, at.z}));
            box.run(1);
        }
        ASSERT_EQ(boxes[0].state_hash(), boxes[1].state_hash()) << "tick " << tick;
        ASSERT_EQ(imbalance(boxes[0]), planted) << "tick " << tick;
    }
}

}  // namespace
}  // namespace retick::water
