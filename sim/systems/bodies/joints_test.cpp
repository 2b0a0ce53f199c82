#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

std::string joint_in(const Box& box, std::string_view more) {
    return fmt::format("{{do = 'joint', box = {}, {}}}", Value(box).to_string(), more);
}

Sandbox unbreakable_yard(double voxel = 0.05, std::string_view more = "") {
    return yard(fmt::format("bodies.fracture = false\nworld.voxel = {}\n{}", voxel, more));
}

/// Links of four voxels from a point of the world, down or to the east. The last is named "a".
std::vector<std::string> chain_of(int links, bool hangs, const char* kind, const char* last = "wood") {
    std::vector<std::string> commands;
    const Int3 step = hangs ? Int3{0, 0, -1} : Int3{1, 0, 0};
    for (int link = 0; link < links; ++link) {
        const Int3 start = Int3{hangs ? 30 : 31, 15, 60} + step * (4 * link);
        const std::string name = link + 1 == links ? "a" : std::to_string(link);
        commands.push_back(block(name, Box::between(start, start + step * 3), link + 1 == links ? last : "wood"));
        commands.push_back(joint_in(Box::between(start, start - step),
                                    fmt::format("kind = '{}', body = '{}'{}", kind, name,
                                                link == 0 ? "" : fmt::format(", to = '{}'", link - 1))));
    }
    return commands;
}

TEST(BodiesJoints, APendulumKeepsItsSwing) {
    for (const double voxel : {0.02, 0.05, 0.25}) {
        for (const char* kind : {"hinge", "ball"}) {
            Sandbox box = unbreakable_yard(voxel);
            box.build({block("a", {{30, 15, 50}, {45, 15, 50}}, "wood"),
                       joint_in({{30, 15, 50}, {30, 15, 50}}, fmt::format("kind = '{}'", kind))});
            const auto period = static_cast<int>(60 * 1.18 * 2 * std::numbers::pi * std::sqrt(10.4 * voxel / 9.81));
            box.run(5 * period);
            double highest = 0;
            for (int tick = 0; tick < period; ++tick, box.run(1)) highest = std::max(highest, of_body(box, "z"));
            EXPECT_NEAR(highest, 50.5, 0.15) << voxel << kind;
        }
    }
}

TEST(BodiesJoints, AChainKeepsItsLengthUnderAHeavyLoad) {
    for (const double voxel : {0.02, 0.25}) {
        Sandbox box = unbreakable_yard(voxel, "data.bodies.materials = {wood.density = 0.1, metal.density = 20}");
        box.build(chain_of(12, true, "ball", "metal"));
        box.run(90);
        EXPECT_NEAR(of_body(box, "z"), 61 - 46, 0.3) << voxel;
        EXPECT_EQ(of_all(box, "awake"), 0);
    }
}

TEST(BodiesJoints, AChainThatSwingsNeitherStretchesNorGainsEnergy) {
    Sandbox box = unbreakable_yard();
    box.build(chain_of(7, false, "hinge"));
    double furthest_west = 64;
    for (int tick = 0; tick < 240; ++tick, box.run(1)) {
        ASSERT_LT(std::hypot(of_body(box, "x") - 31, of_body(box, "z") - 60.5), 26.2) << tick;
        double height = of_body(box, "z");
        for (int link = 0; link < 6; ++link) height += of_body(box, "z", std::to_string(link));
        ASSERT_LT(height / 7, 60.6) << tick;
        furthest_west = std::min(furthest_west, of_body(box, "x"));
    }
    EXPECT_LT(furthest_west, 10);
}

TEST(BodiesJoints, AWreckingBallThatIsLetGoLevelDoesNotStretchItsChain) {
    Sandbox box = unbreakable_yard(0.02, "data.bodies.materials = {wood.density = 0.5, metal.density = 15}");
    box.build(chain_of(7, false, "ball", "metal"));
    double furthest_west = 64;
    for (int tick = 0; tick < 240; ++tick, box.run(1)) {
        ASSERT_LT(std::hypot(of_body(box, "x") - 31, of_body(box, "z") - 60.5), 26.1) << tick;
        if (tick > 150) furthest_west = std::min(furthest_west, of_body(box, "x"));
    }
    EXPECT_LT(furthest_west, 16);
}

TEST(BodiesJoints, AStackOnJoinedBodiesStandsStill) {
    for (const auto& [count, side] : {std::pair{5, 4}, {20, 3}}) {
        Sandbox box = unbreakable_yard(0.02, "bodies.sleep = false");
        std::vector<std::string> commands;
        for (int cube = 0; cube < count; ++cube) {
            const Int3 low{20, 10, cube * side};
            commands.push_back(block(cube + 1 == count ? "a" : std::to_string(cube),
                                     {low, low + Int3{side - 1, side - 1, side - 1}}, "wood",
                                     fmt::format(", rotation = [0, 0, {}]", cube * 37 % 20)));
        }
        commands.push_back(joint_in({{20, 10, side - 1}, {22, 12, side}}, "body = '0', to = '1'"));
        ASSERT_THAT(box.build(commands), testing::IsEmpty());
        for (int tick = 0; tick < 150; ++tick, box.run(1))
            ASSERT_NEAR(of_body(box, "x"), 20 + side / 2.0, 0.1) << count;
    }
}

TEST(BodiesJoints, AMotorStopsAtItsStopAndAtAWallAndThenSleeps) {
    for (const char* stop : {", max = 0.5", ", max = 0.5, motor_max = 1e9", ""}) {
        Sandbox box = unbreakable_yard();
        const Box ram{{10, 10, 10}, {13, 13, 13}};
        box.build({block("a", ram, "metal"),
                   joint_in(ram, fmt::format("kind = 'slider', axis = 'x', motor_speed = 0.5{}", stop)),
                   "{do = 'fill', box = [[28, 0, 0], [28, 20, 20]], material = 'stone'}"});
        box.run(150);
        EXPECT_NEAR(of_body(box, "x"), *stop != 0 ? 22 : 26, 0.05) << stop;
        EXPECT_EQ(of_all(box, "awake"), 0) << stop;
    }
}

TEST(BodiesJoints, TwoJointsShareALoad) {
    // The bar weighs 118 N.
    for (const char* kind : {"fixed", "hinge", "ball"}) {
        for (const auto& [limit, joints] : {std::pair{65, 2}, {53, 0}}) {
            Sandbox box = unbreakable_yard();
            const std::string more = fmt::format("kind = '{}', force_max = {}", kind, limit);
            box.build({block("a", {{10, 10, 30}, {25, 11, 31}}, "metal"), joint_in({{10, 10, 30}, {10, 11, 31}}, more),
                       joint_in({{25, 10, 30}, {25, 11, 31}}, more)});
            box.run(20);
            EXPECT_EQ(of_all(box, "joints"), joints) << kind << limit;
        }
    }
}

TEST(BodiesJoints, AHingeStopsAtItsLimit) {
    Sandbox box = unbreakable_yard();
    box.build({block("a", {{30, 15, 50}, {45, 15, 50}}, "wood"), block("b", {{10, 15, 50}, {25, 15, 50}}, "wood"),
               joint_in({{30, 15, 50}, {30, 15, 50}}, "kind = 'hinge', min = -10, max = 30"),
               joint_in({{25, 15, 50}, {25, 15, 50}}, "kind = 'hinge', min = -10, max = 30")});
    box.run(90);
    EXPECT_NEAR(of_body(box, "tilt"), 30, 0.1);
    EXPECT_NEAR(of_body(box, "tilt", "b"), 10, 0.1);
    EXPECT_EQ(of_all(box, "awake"), 0);
}

TEST(BodiesJoints, AMotorHoldsItsSpeedOnlyIfItIsStrongEnough) {
    // The rod's 1.2 kg lie 0.375 m from the hinge, which takes 4.41 N·m.
    for (const double most : {5.0, 4.0}) {
        Sandbox box = unbreakable_yard();
        box.build({block("a", {{30, 15, 30}, {45, 15, 30}}, "wood"),
                   joint_in({{30, 15, 30}, {30, 15, 30}},
                            fmt::format("kind = 'hinge', motor_speed = -0.02, motor_max = {}", most))});
        box.run(60);
        if (most > 4.41) {
            EXPECT_NEAR(of_body(box, "z"), 30.5 + 7.5 * 0.02, 0.02);
        } else {
            EXPECT_LT(of_body(box, "z"), 30);
        }
    }
}

TEST(BodiesJoints, ASliderRunsAlongItsAxisToItsStop) {
    Sandbox box = unbreakable_yard();
    box.build({block("a", {{10, 10, 40}, {17, 11, 41}}, "wood", ", velocity = [1, 1, 0]"),
               joint_in({{10, 10, 40}, {10, 11, 41}}, "kind = 'slider', axis = 'z', min = -1"),
               block("b", {{30, 10, 40}, {33, 11, 41}}, "wood"),
               joint_in({{30, 10, 40}, {30, 11, 41}}, "kind = 'slider', axis = 'x', motor_speed = 0.5")});
    box.run(20);
    EXPECT_NEAR(of_body(box, "velocity_z"), -9.81 / 3, 0.01);
    box.run(40);
    EXPECT_NEAR(of_body(box, "z"), 21, 0.02);
    EXPECT_NEAR(of_body(box, "x"), 14, 0.02);
    EXPECT_NEAR(of_body(box, "tilt"), 0, 0.1);
    EXPECT_NEAR(of_body(box, "x", "b"), 42, 0.05);
}

TEST(BodiesJoints, ARopeIsSlackUntilItsLengthAndMayThenSnap) {
    for (const int limit : {100000, 500}) {
        Sandbox box = unbreakable_yard();
        box.build(
            {block("a", {{10, 10, 50}, {12, 12, 52}}, "metal"),
             joint_in({{11, 11, 52}, {11, 11, 52}},
                      fmt::format("kind = 'rope', end = [[11, 11, 60], [11, 11, 60]], length = 1.5, force_max = {}",
                                  limit))});
        box.run(20);
        EXPECT_NEAR(of_body(box, "velocity_z"), -9.81 / 3, 0.01);
        box.run(100);
        EXPECT_NEAR(of_body(box, "z"), limit == 500 ? 1.5 : 29.5, 0.05);
    }
}

TEST(BodiesJoints, KeysThatDoNotFitTheKindAreRefused) {
    for (const auto& [more, message] : {std::pair{"kind = 'ball', min = 1", "only a hinge or a slider"},
                                        {"kind = 'rope'", "two ends"},
                                        {"kind = 'hinge', max = 180", "within 175 degrees"},
                                        {"kind = 'slider', min = 2, max = 1", "swap"}}) {
        const std::string command = joint_in({{1, 1, 1}, {2, 2, 2}}, more);
        EXPECT_THAT(error_of([&] { yard().build({command}); }), testing::HasSubstr(message));
    }
}

}  // namespace
}  // namespace retick::bodies
