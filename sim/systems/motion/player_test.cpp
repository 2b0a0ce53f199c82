#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "sim/testing/sandbox.hpp"

// Entities in water, in wind, on bodies and in blasts.

namespace retick::motion::player_test {
namespace {

constexpr double voxel_m = 0.05;
constexpr double g = 9.81;

Sandbox world_of(const std::string& systems, Int3 size, const std::string& more = "") {
    return Sandbox(
        fmt::format("systems = ['motion', {}]\nworld.size = {}\n{}", systems, Value(size).to_string(), more));
}

std::string put(const std::string& kind, Int3 at, const std::string& more = "") {
    return fmt::format("{{do = 'entity', kind = '{}', at = {}{}}}", kind, Value(at).to_string(), more);
}

std::string with_box(const std::string& keys, const Box& box) {
    return fmt::format("{{{}, box = {}}}", keys, Value(box).to_string());
}

double of(Sandbox& box, const std::string& what, int id = 1) {
    return box.measure(fmt::format("{{of = 'entity.{}', id = {}}}", what, id));
}

const std::string pour = "do = 'pour'";
const std::string stone = "do = 'fill', material = 'stone'";
const std::string walk_east = "{do = 'walk', id = 1, direction = [1, 0]}";
/// Voxels of 20 cm keep deep water cheap.
const std::string coarse = "world.voxel = 0.2";

TEST(EntitiesInWater, FloatByTheirDensityOrSink) {
    Sandbox box = world_of("'water'", {24, 8, 28}, coarse);
    box.build({with_box(pour, {{}, {23, 7, 11}}), put("crate", {3, 4, 14}), put("person", {12, 4, 12}),
               put("weight", {20, 4, 14})});
    box.run(900);
    EXPECT_NEAR(of(box, "immersion", 1), 20.0 / 125, 0.005);
    EXPECT_NEAR(of(box, "immersion", 2), 0.87, 0.01);
    EXPECT_EQ(of(box, "z", 3), 0);
    EXPECT_LT(of(box, "speed", 1) + of(box, "speed", 2), 0.01);
}

TEST(EntitiesInWater, ACrateBearsAPersonAndSinksByThatWeight) {
    Sandbox box = world_of("'water'", {12, 12, 28}, coarse);
    box.build({with_box(pour, {{}, {11, 11, 7}}), put("crate", {6, 6, 7}), put("person", {6, 6, 7})});
    box.run(600);
    EXPECT_NEAR(of(box, "immersion"), 90.0 / 125, 0.02);
    EXPECT_EQ(of(box, "supported", 2), 1);
}

TEST(Player, WadesMoreSlowlyTheDeeperItIs) {
    Sandbox box = world_of("'water'", {48, 8, 16}, coarse);
    box.build({with_box(pour, {{}, {47, 7, 3}}), put("person", {4, 4, 0})});
    box.input({walk_east});
    box.run(90);
    EXPECT_NEAR(of(box, "speed"), 2 - of(box, "immersion"), 0.02);
    EXPECT_NEAR(of(box, "immersion"), 0.8 / 1.7, 0.06);
    EXPECT_EQ(of(box, "supported"), 1);
}

TEST(Player, DivesSurfacesSwimsAndClimbsOut) {
    Sandbox box = world_of("'water'", {32, 8, 36}, coarse);
    box.build(
        {with_box(stone, {{20, 0, 0}, {31, 7, 20}}), with_box(pour, {{}, {19, 7, 19}}), put("person", {4, 4, 12})});
    box.input({"{do = 'swim', id = 1, rise = -1}"});
    box.run(240);
    EXPECT_EQ(of(box, "z"), 0);
    box.input({"{do = 'swim', id = 1, rise = 1}"});
    box.run(300);
    EXPECT_LT(of(box, "immersion"), 0.8);
    box.input({"{do = 'swim', id = 1, rise = 0}"});
    box.run(120);
    box.input({walk_east});
    box.run(60);
    EXPECT_NEAR(of(box, "speed"), 1.13, 0.15);
    box.run(300);
    EXPECT_EQ(of(box, "z"), 21);
    EXPECT_GT(of(box, "x"), 24);
}

TEST(Player, SwimsToARaftAndBoardsIt) {
    Sandbox box = world_of("'water', 'bodies'", {32, 16, 28}, coarse);
    box.build({with_box(pour, {{}, {31, 15, 11}}), put("person", {4, 8, 5}),
               with_box("do = 'body', name = 'raft', material = 'wood'", {{10, 2, 11}, {23, 13, 12}})});
    box.input({walk_east});
    for (int tick = 0; tick < 300 && of(box, "supported") == 0; ++tick) box.run(1);
    box.run(20);
    box.input({"{do = 'walk', id = 1, direction = [0, 0]}"});
    box.run(240);
    EXPECT_EQ(of(box, "supported"), 1);
    EXPECT_EQ(of(box, "immersion"), 0);
}

TEST(Player, RidesARaftThatIsPushed) {
    Sandbox box = world_of("'water', 'bodies'", {64, 16, 24}, coarse);
    box.build({with_box(pour, {{}, {63, 15, 5}}), put("person", {9, 8, 7}),
               with_box("do = 'body', name = 'raft', material = 'wood'", {{4, 3, 5}, {14, 13, 6}})});
    box.run(120);
    const auto raft_x = [&] { return box.measure("{of = 'body.x', body = 'raft'}"); };
    const double start = raft_x();
    const double offset = of(box, "x") - start;
    box.input({"{do = 'push', body = 'raft', impulse = [1200, 0, 0]}"});
    for (int tick = 0; tick < 180; ++tick) {
        box.run(1);
        ASSERT_EQ(of(box, "supported"), 1) << tick;
    }
    EXPECT_GT(raft_x(), start + 4);
    EXPECT_NEAR(of(box, "x") - raft_x(), offset, 0.6);
}

TEST(Player, WalksAndJumpsOnAPlankWithoutMovingOrBreakingIt) {
    Sandbox box = world_of("'bodies'", {96, 24, 56});
    box.build({put("person", {10, 12, 0}),
               with_box("do = 'body', name = 'a', material = 'planks'", {{30, 6, 0}, {69, 17, 0}})});
    box.input({walk_east});
    box.run(40);
    EXPECT_NEAR(of(box, "z"), 1, 0.05);
    box.input({"{do = 'jump', id = 1}"});
    box.run(90);
    EXPECT_GT(of(box, "x"), 80);
    EXPECT_EQ(box.measure("{of = 'body.voxels', body = 'a'}"), 480);
    EXPECT_NEAR(box.measure("{of = 'body.x', body = 'a'}"), 50, 0.5);
}

TEST(Player, PushesABlockAndDoesNotClimbOneThatLeans) {
    for (const std::string more :
         {"", ", fixed = true, rotation = [0, 4, 0]", ", fixed = true, rotation = [0, -4, 0]"}) {
        Sandbox box = world_of("'bodies'", {128, 24, 56});
        box.build({put("person", {10, 12, 0}),
                   with_box("do = 'body', name = 'a', material = 'wood'" + more, {{30, 7, 0}, {39, 16, 9}})});
        box.input({walk_east});
        box.run(120);
        EXPECT_EQ(of(box, "z"), 0) << more;
        EXPECT_NEAR(box.measure("{of = 'body.x', body = 'a'}") - of(box, "x"), 9, 1) << more;
        EXPECT_EQ(of(box, "x") > 50, more.empty());
    }
}

TEST(Player, IsThrownFasterThanItWalksAndSlidesTheTextbookDistance) {
    Sandbox box = world_of("'bodies'", {256, 16, 48});
    box.build({put("person", {30, 8, 0})});
    box.input({"{do = 'explode', at = [10, 8, 17], power = 600, radius = 24}"});
    // Its face of 8 by 34 voxels, 20 away.
    const double speed = 600 * (8.0 * 34 / (20 * 20)) / 70;
    box.run(2);
    EXPECT_NEAR(of(box, "speed"), speed, 0.08 * speed);
    box.run(90);
    const double slide = speed * speed / (2 * g) / voxel_m;
    EXPECT_NEAR(of(box, "x") - 30.5, slide, 0.1 * slide);
}

TEST(ThingsInBlasts, AreShieldedByAWallThatStands) {
    for (const auto& [material, holds] : {std::pair{"stone", true}, {"sand", false}}) {
        Sandbox box = world_of("'bodies'", {96, 48, 24}, "bodies.fracture = false");
        box.build({with_box(fmt::format("do = 'fill', material = '{}'", material), {{20, 0, 0}, {20, 47, 23}}),
                   put("crate", {28, 30, 0}),
                   with_box("do = 'body', name = 'a', material = 'wood'", {{22, 19, 0}, {23, 20, 1}})});
        box.input({"{do = 'explode', at = [10, 24, 3], power = 30, radius = 24}"});
        box.run(3);
        EXPECT_EQ(of(box, "x") == 28.5, holds) << material;
        EXPECT_EQ(box.measure("{of = 'body.speed', body = 'a'}") < 0.01, holds) << material;
    }
}

TEST(EntitiesInWind, ACrateSlidesOnlyOnceTheDragIsOverItsFriction) {
    // With μ = 0.2, 39 N hold it, which its face of 0.25 m² meets at 16 m/s.
    for (const auto& [speed, slides] : {std::pair{10, false}, {25, true}}) {
        Sandbox box = world_of("'sky'", {128, 32, 32}, "motion.friction = 0.2");
        box.build({fmt::format("{{do = 'weather', mood = 'clear', wind = [{}, 0], ease = 0}}", speed),
                   put("crate", {16, 16, 0})});
        box.run(60);
        EXPECT_EQ(of(box, "x") > 16.5, slides) << speed;
    }
}

}  // namespace
}  // namespace retick::motion::player_test
