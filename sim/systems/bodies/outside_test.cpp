#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

// Water, wind and the weight of other things on bodies and debris, against known answers.

namespace retick::bodies::outside_test {
namespace {

constexpr double voxel_m = 0.05;
constexpr double g = 9.81;

Sandbox pond(Int3 size, const std::string& more = "", const std::string& systems = "",
             const RunOptions& options = {.threads = 1}) {
    return Sandbox(
        fmt::format("systems = ['bodies', 'water', {}]\nworld.size = {}\n{}", systems, Value(size).to_string(), more),
        options);
}

std::string pour(const Box& box) {
    return fmt::format("{{do = 'pour', box = {}}}", Value(box).to_string());
}

double level_at(Sandbox& box, int x = 1, int y = 1) {
    return box.measure(fmt::format("{{of = 'water.level', at = [{}, {}]}}", x, y));
}

std::string wind(double east) {
    return fmt::format("{{do = 'weather', mood = 'clear', wind = [{}, 0], ease = 0}}", east);
}

TEST(BodiesInWater, FloatAtArchimedesDraughtAndSleep) {
    for (const auto& [material, density] : {std::pair{"wood", 0.6}, {"rubber", 0.3}, {"leaves", 0.05}}) {
        Sandbox box = pond({24, 24, 24});
        box.build({pour({{}, {23, 23, 7}}), block("a", {{6, 6, 8}, {17, 17, 11}}, material)});
        box.run(900);
        EXPECT_NEAR(level_at(box) - (of_body(box, "z") - 2), 4 * density, 0.06) << material;
        EXPECT_LT(of_body(box, "tilt"), 1) << material;
        EXPECT_EQ(of_body(box, "awake"), 0) << material;
    }
}

TEST(BodiesInWater, ARaftRightsItselfAndAPostFallsOver) {
    Sandbox box = pond({48, 32, 32});
    box.build({pour({{}, {47, 31, 13}}), block("a", {{4, 10, 14}, {15, 21, 15}}, "wood", ", rotation = [35, 0, 0]"),
               block("post", {{32, 15, 8}, {33, 16, 21}}, "wood", ", rotation = [3, 0, 0]")});
    box.run(420);
    EXPECT_LT(of_body(box, "tilt"), 2);
    EXPECT_NEAR(of_body(box, "tilt", "post"), 90, 3);
}

TEST(BodiesInWater, AStoneSinksAtItsTerminalSpeed) {
    Sandbox box = pond({16, 16, 64});
    box.build({pour({{}, {15, 15, 59}}), block("a", {{7, 7, 52}, {8, 8, 53}}, "stone")});
    box.run(100);
    // Its weight in water is the drag, ρAv²/2.
    EXPECT_NEAR(of_body(box, "velocity_z"), -std::sqrt(2 * 0.4 * g * 2 * voxel_m), 0.03);
}

TEST(BodiesInWater, ASleeperWakesForItsOwnWaterAndNoOther) {
    Sandbox box = pond({128, 16, 24});
    box.build({"{do = 'fill', box = [[16, 0, 0], [17, 15, 20]], material = 'stone'}", pour({{}, {15, 15, 5}}),
               block("a", {{4, 4, 6}, {11, 11, 7}}, "wood")});
    box.run(1500);  // until the waves that it made have died
    const double z = of_body(box, "z");
    const std::int64_t asked = box.counter("bodies.sleepers_asked");
    box.input({pour({{120, 0, 0}, {127, 15, 3}})});
    box.run(30);
    EXPECT_EQ(of_body(box, "awake"), 0);
    EXPECT_EQ(box.counter("bodies.sleepers_asked"), asked);

    const double level = level_at(box);
    box.input({pour({{0, 0, 7}, {2, 15, 14}})});
    box.run(600);
    EXPECT_GT(level_at(box), level + 1);
    EXPECT_NEAR(of_body(box, "z") - z, level_at(box) - level, 0.1);
    box.input({"{do = 'drain', box = [[0, 0, 0], [15, 15, 23]]}"});
    box.run(90);
    EXPECT_NEAR(of_body(box, "z"), 1, 0.1);
}

TEST(BodiesInWater, ATubOfMetalFloatsByItsHollow) {
    Sandbox box = pond({32, 32, 32}, "bodies.settle = 'none'", "'collapse'");
    box.build({pour({{}, {31, 31, 9}}), "{do = 'fill', box = [[9, 9, 11], [22, 22, 18]], material = 'metal'}",
               "{do = 'dig', box = [[10, 10, 12], [21, 21, 18]]}",
               "{do = 'fill', box = [[9, 9, 0], [9, 9, 10]], material = 'stone'}"});
    box.input({"{do = 'dig', box = [[9, 9, 0], [9, 9, 10]]}"});
    box.run(480);
    const auto table = box.view().read(body_table);
    ASSERT_EQ(table.ids().size(), 1);
    // 560 voxels of density 1.5 displace 840 over a floor of 196, and the centre of mass is 3.1 above the keel.
    const double keel = table.find(table.ids().front())->bounds.low.z;
    EXPECT_NEAR(level_at(box) - keel, 840.0 / 196 + 0.5, 0.8);
}

TEST(BodiesInWind, GainTheDragOverTheirMass) {
    Sandbox box("systems = ['bodies', 'sky']\nworld.size = [64, 32, 64]\nbodies.fracture = false");
    box.build({wind(20), block("a", {{10, 10, 50}, {13, 13, 53}}, "wood")});
    box.run(1);
    const double speed = box.measure("{of = 'sky.wind'}");
    const double before = of_body(box, "velocity_x");
    box.run(1);
    const double newtons = 1.2 * 0.2 * 0.2 * speed * speed / 2;
    EXPECT_NEAR((of_body(box, "velocity_x") - before) * ticks_per_second, newtons / 4.8, 0.08 * newtons / 4.8);
}

TEST(BodiesInWind, SleepOnInABreezeAndBehindAWall) {
    Sandbox box("systems = ['bodies', 'sky']\nworld.size = [96, 48, 32]\nbodies.fracture = false");
    box.build({wind(1), "{do = 'fill', box = [[8, 0, 0], [9, 20, 16]], material = 'stone'}",
               block("a", {{16, 8, 0}, {19, 11, 3}}, "leaves"), block("open", {{16, 38, 0}, {19, 41, 3}}, "leaves")});
    box.run(60);
    EXPECT_EQ(of_all(box, "awake"), 0);
    box.input({wind(20)});
    box.run(60);
    EXPECT_EQ(of_body(box, "awake"), 0);
    EXPECT_GT(of_body(box, "x", "open"), 40);
}

const std::string raft = block("a", {{6, 6, 6}, {33, 33, 11}}, "wood");

TEST(BodiesInWind, ADoorThatSleepsSwingsOnceItBlows) {
    Sandbox box("systems = ['bodies', 'sky']\nworld.size = [64, 64, 48]");
    box.build({wind(0), block("a", {{30, 20, 2}, {30, 35, 37}}, "wood"),
               "{do = 'joint', kind = 'hinge', axis = 'z', box = [[30, 20, 2], [30, 20, 37]]}"});
    box.run(60);
    ASSERT_EQ(of_body(box, "awake"), 0);
    box.input({wind(6)});
    double furthest_east = 0;
    for (int tick = 0; tick < 120; ++tick, box.run(1)) furthest_east = std::max(furthest_east, of_body(box, "x"));
    EXPECT_NEAR(furthest_east, 38, 0.1);
}

TEST(BodiesUnderLoad, ARaftSinksByItsRidersWeightAndSleepsUnderIt) {
    Sandbox box = pond({40, 40, 56}, "bodies.fracture = false\nwater.damping = 4", "'motion'");
    box.build({pour({{}, {39, 39, 7}}), raft, "{do = 'entity', kind = 'person', at = [19, 19, 12]}"});
    box.run(600);
    const auto draught = [&] { return level_at(box) - (of_body(box, "z") - 3); };
    EXPECT_NEAR(draught(), 6 * 0.6 + 70 / (1000 * 1.4 * 1.4) / voxel_m, 0.1);
    EXPECT_EQ(of_body(box, "awake"), 0);
    EXPECT_EQ(box.measure("{of = 'entity.supported', id = 1}"), 1);
    box.input({"{do = 'remove_entity', id = 1}"});
    box.run(420);
    EXPECT_NEAR(draught(), 6 * 0.6, 0.1);
}

TEST(BodiesUnderLoad, APlankTipsOnceTheLoadOutweighsItsOtherEnd) {
    // The plank weighs 48 kg, with its middle 10 voxels from the edge, so 70 kg tip it from 6.9 voxels out.
    for (const auto& [x, tips] : {std::pair{43, false}, {51, true}}) {
        Sandbox box("systems = ['bodies', 'motion']\nworld.size = [96, 16, 64]\nbodies.fracture = false");
        box.build({"{do = 'fill', box = [[0, 0, 0], [39, 15, 15]], material = 'stone'}",
                   block("a", {{4, 5, 16}, {55, 10, 17}}, "wood"),
                   fmt::format("{{do = 'entity', kind = 'person', at = [{}, 8, 18]}}", x)});
        box.run(50);
        EXPECT_EQ(of_body(box, "tilt") > 2, tips) << x;
    }
}

TEST(BodiesUnderLoad, ABodyLoadsAndCrushesACrate) {
    for (const auto& [top, crates] : {std::pair{13, 1}, {21, 0}}) {
        Sandbox box("systems = ['bodies', 'motion']\nworld.size = [32, 32, 32]\nbodies.fracture = false");
        box.build(
            {"{do = 'entity', kind = 'crate', at = [15, 15, 0]}", block("a", {{11, 11, 10}, {20, 20, top}}, "stone")});
        box.run(60);
        ASSERT_EQ(box.measure("{of = 'entities'}"), crates);
        if (crates > 0) {
            EXPECT_NEAR(box.measure("{of = 'entity.load', id = 1}"), 70, 0.01);
        }
        EXPECT_NEAR(of_body(box, "z"), crates > 0 ? 12 : 6, 0.2);
    }
}

/// Knocks away the post under one voxel, which falls as a piece of debris.
Piece drop_chip(Sandbox& box, const std::string& material, const std::string& more, int ticks) {
    box.build({more, "{do = 'fill', box = [[0, 8, 20], [8, 8, 20]], material = '" + material + "'}",
               "{do = 'fill', box = [[0, 8, 0], [0, 8, 20]], material = 'stone'}"});
    box.input({"{do = 'dig', box = [[1, 8, 20], [7, 8, 20]]}"});
    box.run(ticks);
    const auto table = box.view().read(debris_table);
    return table.ids().size() == 1 ? *table.find(table.ids().front()) : Piece{};
}

double height_of(const Piece& piece) {
    return static_cast<double>(piece.position.z.raw) / Real::unit;
}

TEST(DebrisOutside, AChipFloatsAndRestsAndGoesDownWithTheWater) {
    Sandbox box = pond({16, 16, 24}, "", "'collapse'");
    const Piece chip = drop_chip(box, "wood", pour({{}, {15, 15, 7}}), 600);
    EXPECT_NEAR(height_of(chip), level_at(box, 4, 4) - 0.1, 0.1);
    EXPECT_NE(chip.rests_since, 0);
    box.input({"{do = 'drain', box = [[0, 0, 0], [15, 15, 23]]}"});
    box.run(60);
    const auto table = box.view().read(debris_table);
    EXPECT_NEAR(height_of(*table.find(table.ids().front())), 0.5, 0.1);
}

TEST(DebrisOutside, AChipLiesOnACrateUntilThatGoes) {
    Sandbox box("systems = ['bodies', 'motion', 'collapse']\nworld.size = [16, 16, 24]");
    EXPECT_NEAR(height_of(drop_chip(box, "stone", "{do = 'entity', kind = 'crate', at = [8, 8, 0]}", 300)), 10.5, 0.1);
    box.input({"{do = 'remove_entity', id = 1}"});
    box.run(60);
    const auto table = box.view().read(debris_table);
    EXPECT_NEAR(height_of(*table.find(table.ids().front())), 0.5, 0.1);
}

TEST(BodiesOutside, ThreadsAndEmptiedCachesChangeNothing) {
    const auto hash_of = [](int threads, bool drops_caches) {
        Sandbox box = pond({48, 40, 56}, "bodies.fracture = false", "'motion', 'sky', 'animals'", {.threads = threads});
        box.build({wind(12), pour({{}, {47, 39, 7}}), raft, block("b", {{40, 4, 9}, {43, 7, 10}}, "rubber"),
                   "{do = 'entity', kind = 'crate', at = [19, 19, 12]}",
                   "{do = 'animals.release', species = 'fox', at = [10, 10, 14]}"});
        for (int tick = 0; tick < 360; ++tick) {
            if (drops_caches && tick % 7 == 0) box.drop_caches();
            box.input(tick == 240 ? std::vector{pour({{44, 30, 9}, {47, 39, 19}})} : std::vector<std::string>{});
        }
        return box.state_hash();
    };
    EXPECT_EQ(hash_of(1, false), hash_of(2, true));
}

}  // namespace
}  // namespace retick::bodies::outside_test
