#include <gtest/gtest.h>

#include "sim/systems/water/testing/plain_water.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

/// Runs a world of caves, edits it now and then, and holds every tick equal to the plain version's.
void expect_plain(Int3 size, const std::string& settings, Random random, int ticks) {
    SCOPED_TRACE(Value(size).to_string() + " " + settings);
    const std::string config = water_config(size, settings);
    Sandbox box(config, {.threads = 2});
    box.build(random_caves(random, size));
    PlainWater plain(box.view(), rules_of(config));
    for (int tick = 1; tick <= ticks; ++tick) {
        const bool edit = tick % 7 == 0;
        box.input(edit ? std::vector{random_edit(random.with(-tick), size)} : std::vector<std::string>());
        if (edit || tick == 1) plain.survey(box.view());
        plain.step();
        if (tick % 10 == 1 || tick == ticks) {
            ASSERT_EQ(plain.difference(box.view()), "") << "tick " << tick;
        }
    }
    EXPECT_EQ(imbalance(box), 0);
}

TEST(WaterEquivalence, TunedEqualsPlainInRandomCaves) {
    const std::array<std::string, 4> settings{"", "water.damping = 0", "water.spans = 2", "water.spans = 1"};
    for (int seed = 0; seed < 12; ++seed) {
        const Random random(seed, "caves");
        const Int3 size{random.at(0, 0).between(1, 100), random.at(0, 1).between(1, 70),
                        random.at(0, 2).between(3, 40)};
        expect_plain(size, settings[seed % settings.size()], random, 120);
    }
    expect_plain({64, 32, 16}, "water.spans = 16", Random(0, "whole tiles"), 120);
    expect_plain({33, 34, 9}, "", Random(0, "slivers of tiles"), 120);
}

TEST(WaterEquivalence, TunedEqualsPlainAtTheEndsOfEveryRange) {
    for (const std::string world :
         {"world.voxel = 0.005\nworld.gravity = 50\n", "world.voxel = 4\nworld.gravity = 0.01\n",
          "world.voxel = 1\nworld.gravity = 5\n", "world.gravity = 0\n"}) {
        for (const std::string water : {"water = {damping = 0, smoothing = 0, film = 0.0001, depth_cap = 0.65}",
                                        "water = {damping = 20, smoothing = 0.25, film = 1, depth_cap = 0.05}",
                                        "water = {damping = 0, smoothing = 0.25, depth_cap = 0.65}"}) {
            expect_plain({12, 9, 1024}, world + water, Random(1, "tall"), 80);
        }
    }
}

TEST(WaterEquivalence, TunedEqualsPlainOnOpenShores) {
    // Steps and thin sheets, so that spans run dry on every edge and corner of a tile; and a few roofs to wash under.
    const Int3 size{3 * tile_side + 1, 3 * tile_side - 2, 12};
    for (const std::string settings : {"water.damping = 0", "water.damping = 0.46", "water.damping = 0.48",
                                       "water.film = 0.0001", "water.film = 1", "world.voxel = 0.005"}) {
        SCOPED_TRACE(settings);
        const Random random(0, settings);
        const std::string config = water_config(size, settings);
        std::vector<std::string> commands{fill({{31, 40, 4}, {33, 44, 4}}), fill({{70, 62, 2}, {70, 65, 2}})};
        for (int step = 0; step < 300; ++step) {
            const Int3 low{random.at(step, 0).below(size.x - 2), random.at(step, 1).below(size.y - 2), 0};
            commands.push_back(fill({low, low + Int3{2, 2, step % 4}}));
        }
        Sandbox box(config, {.threads = 2});
        box.build(commands);
        set_volumes(box, [&](int x, int y) {
            return x > 50 && y > 50 ? 0 : random.at(x, y).below(5 * voxel_units) >> random.with(1).at(x, y).below(12);
        });
        PlainWater plain(box.view(), rules_of(config));
        for (int tick = 1; tick <= 60; ++tick) {
            box.run(1);
            plain.step();
        }
        EXPECT_EQ(plain.difference(box.view()), "");
    }
}

TEST(WaterEquivalence, TunedEqualsPlainAsWaterNearsARoof) {
    // Jets that a thin sheet cannot supply, towards low spans. They want more than the room there while no surface
    // touches a roof. Each has a tile to itself, and they lie on, beside and across its edges.
    const Int3 size{6 * tile_side, 6 * tile_side, 12};
    const std::string config = water_config(size, "water.damping = 0");
    for (int seed = 0; seed < 12; ++seed) {
        const Random random(seed, "roofs");
        std::vector<std::string> commands;
        std::vector<Int3> hollows;
        Box::of_size({3, 3, 1}).for_each([&](Int3 place) {
            const Random own = random.at(place);
            const Int3 at = (place * 2 + Int3{1, 1, 0}) * tile_side +
                            Int3{own.with(0).between(-3, 2), own.with(1).between(-3, 2), own.with(2).between(2, 4)};
            commands.push_back(fill({at, at}));
            hollows.push_back({at.x, at.y, 0});
        });
        Sandbox box(config, {.threads = 2});
        box.build(commands);
        set_volumes(box, [&](int x, int y) { return voxel_units + random.with(3).at(x, y).below(voxel_units); });
        for (const Int3 hollow : hollows) {
            for (const int axis : {0, 1}) {
                const Grid2<std::int32_t>::Writer flows(*box.state().find(axis == 0 ? flow_x : flow_y));
                for (const int back : {0, 1}) {
                    const Int3 face = hollow - Int3{1 - axis, axis, 0} * back;
                    const int strength = random.with(4 + axis).at(face).between(-voxel_units, 2 * voxel_units);
                    flows.set(face.x, face.y, back == 1 ? strength : -strength);
                }
            }
        }
        PlainWater plain(box.view(), rules_of(config));
        for (int tick = 1; tick <= 4; ++tick) {
            box.run(1);
            plain.step();
        }
        ASSERT_EQ(plain.difference(box.view()), "") << "seed " << seed;
    }
}

TEST(WaterEquivalence, TunedEqualsPlainOverSeveralBatchesOfTiles) {
    const Int3 size{20 * tile_side - 5, 15 * tile_side - 9, 4};
    const std::string config = water_config(size, "water.spans = 1");
    Sandbox box(config, {.threads = 2});
    box.build();
    set_volumes(box, [](int x, int y) { return Random(0, "choppy").at(x, y).below(3 * voxel_units); });
    PlainWater plain(box.view(), rules_of(config));
    for (int tick = 0; tick < 3; ++tick) {
        box.run(1);
        plain.step();
        EXPECT_EQ(box.state_hash(), StateHash(box.state()).update().hash) << "so many tiles hash themselves";
    }
    EXPECT_EQ(plain.difference(box.view()), "");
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
    const std::array<FieldName, 6> fields{volume, rise, floor, ceiling, flow_x, flow_y};
    std::array boxes{Sandbox(water_config(size)), Sandbox(water_config(size), {.threads = 1, .sleep = false})};
    std::int64_t planted = 0;
    for (Sandbox& box : boxes) box.build(random_caves(Random(2, "caves"), size));
    for (int tick = 0; tick < 600; ++tick) {
        const Random random = Random(0, "faults").with(tick);
        const FieldName& field = fields[tick % fields.size()];
        const Int3 at{random.at(0, 0).below(size.x), random.at(0, 1).below(size.y),
                      random.at(0, 2).below(tick % 7 + 2)};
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
