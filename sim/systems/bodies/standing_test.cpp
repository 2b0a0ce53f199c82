#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "sim/systems/bodies/rules.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

// What stands, what slides, and what the ground bears.

namespace retick::bodies {
namespace {

class BodiesAtScale : public testing::TestWithParam<double> {
protected:
    static Sandbox field(std::string_view more = "") {
        return Sandbox(
            fmt::format("systems = ['bodies']\nworld.size = [96, 32, 96]\nworld.voxel = {}\n{}", GetParam(), more));
    }
};
INSTANTIATE_TEST_SUITE_P(Voxel, BodiesAtScale, testing::Values(0.02, 0.05, 0.25));

TEST_P(BodiesAtScale, ACrookedColumnOfTwentyStandsWithoutSleep) {
    Sandbox box = field("bodies.sleep = false");
    std::vector<std::string> column;
    for (int level = 0; level < 20; ++level) {
        const Int3 low{10 + level % 2, 10 + level / 3 % 2, 4 * level};
        column.push_back(block(level == 19 ? "a" : std::to_string(level), {low, low + Int3{3, 3, 3}}, "concrete"));
    }
    box.build(column);
    box.run(300);
    EXPECT_NEAR(of_body(box, "x"), 13, 0.05);
    EXPECT_NEAR(of_body(box, "y"), 12, 0.05);
    EXPECT_NEAR(of_body(box, "z"), 78, 0.05);
}

TEST_P(BodiesAtScale, APyramidOfBaseFortyFallsAsleepWhereItWasBuilt) {
    Sandbox box = field();
    std::vector<std::string> pyramid;
    for (int level = 0; level < 40; ++level) {
        for (int place = 0; place < 40 - level; ++place) {
            const Int3 low{8 + level + 2 * place, 10, 2 * level};
            pyramid.push_back(
                block(level == 39 ? "a" : std::to_string(pyramid.size()), {low, low + Int3{1, 1, 1}}, "wood"));
        }
    }
    box.build(pyramid);
    box.run(35);
    EXPECT_EQ(of_all(box, "awake") + of_all(box, "broken"), 0);
    EXPECT_NEAR(of_body(box, "z"), 79, 0.05);
}

TEST_P(BodiesAtScale, AHeavyBodyLandsOnALightOneAndRests) {
    Sandbox box = field("bodies.fracture = false\ndata.bodies.materials.wood.density = 0.05");
    box.build({block("slab", {{10, 10, 0}, {19, 19, 0}}, "wood"), block("a", {{11, 10, 9}, {20, 19, 22}}, "metal")});
    for (int tick = 0; tick < 150; ++tick, box.run(1)) ASSERT_GT(of_body(box, "z"), 7.75) << tick;
    EXPECT_NEAR(of_body(box, "z"), 8, 0.02);
    EXPECT_NEAR(of_body(box, "x", "slab"), 15, 0.1);
    EXPECT_EQ(of_all(box, "awake"), 0);
}

TEST_P(BodiesAtScale, NothingTunnelsAtFiftyMetresASecond) {
    for (const char* wall : {"do = 'fill'", "do = 'body', fixed = true"}) {
        for (int start = 4; start < 10; ++start) {
            Sandbox box = field("bodies.fracture = false");
            box.build({fmt::format("{{{}, box = [[60, 0, 0], [60, 31, 95]], material = 'stone'}}", wall),
                       block("a", {{start, 15, 40}, {start + start % 3, 15 + start % 2, 40}}, "metal",
                             fmt::format(", velocity = [50, 2, 1], spin = [3, {}, 5], rotation = [0, {}, 0]", start * 3,
                                         start * 25))});
            box.run(25);
            EXPECT_LT(of_body(box, "x"), 60) << wall << start;
        }
    }
}

TEST(BodiesSpin, ABoxFlipsAboutItsMiddleAxisAndKeepsItsAngularMomentum) {
    Sandbox box = yard("world.gravity = 0");
    box.build({block("a", {{10, 14, 13}, {21, 16, 18}}, "wood", ", spin = [0.3, 0, 5]")});
    const auto momentum = [&] {
        const Body body = *box.view().read(body_table).find(1);
        const Matrix axes = body.rotation.matrix();
        const Vector own = transposed(axes) * body.spin;
        return axes * Vector{own.x * (9 + 36), own.y * (144 + 36), own.z * (144 + 9)};
    };
    const Vector start = momentum();
    double tilt = 0;
    for (int tick = 0; tick < 1200; ++tick, box.run(1)) {
        ASSERT_LT(length(momentum() - start), length(start) / 100) << tick;
        tilt = std::max(tilt, of_body(box, "tilt"));
    }
    EXPECT_GT(tilt, 170);
}

TEST(BodiesSleep, NothingSleepsUnsupported) {
    for (const char* pull : {"world.gravity = 0.001", "data.bodies.materials.wood.gravity_scale = -0.001"}) {
        Sandbox box = yard(pull);
        box.build({block("a", {{10, 14, 13}, {11, 15, 14}}, "wood")});
        box.run(120);
        EXPECT_EQ(of_all(box, "awake"), 1) << pull;
    }
}

TEST(BodiesRamps, ABlockSlidesDownEachWayOrIsHeldByFriction) {
    for (const bool along_x : {true, false}) {
        for (const double friction : {0.4, 1.2}) {
            Sandbox box =
                yard(fmt::format("data.bodies.materials.metal = {{friction = {}, elasticity = 0}}", friction));
            std::vector<std::string> commands;
            for (int row = 0; row < 28; ++row) {
                const auto strip = [&](int low, int high) {
                    return Value(along_x ? Box{{27 - row, 0, low}, {27 - row, 27, high}}
                                         : Box{{0, row, low}, {27, row, high}})
                        .to_string();
                };
                commands.push_back(fmt::format("{{do = 'fill', box = {}, material = 'metal'}}", strip(0, row)));
                commands.push_back(fmt::format("{{do = 'ramp', box = {}, uphill = '{}', material = 'metal'}}",
                                               strip(row + 1, row + 1), along_x ? "west" : "north"));
            }
            commands.push_back(along_x ? block("a", {{3, 10, 25}, {8, 15, 25}}, "metal", ", rotation = [0, 45, 0]")
                                       : block("a", {{10, 19, 25}, {15, 24, 25}}, "metal", ", rotation = [45, 0, 0]"));
            box.build(commands);
            box.run(30);
            const double before = of_body(box, "speed");
            box.run(10);
            EXPECT_NEAR(of_body(box, "speed") - before, friction < 1 ? 9.81 * std::sqrt(0.5) * 0.6 / 6 : 0, 0.01)
                << along_x << friction;
            EXPECT_NEAR(of_body(box, "tilt"), 45, 0.5);
        }
    }
}

TEST(BodiesRamps, BodiesComeToRestOnRollingLandAndNotInIt) {
    Sandbox box = yard("bodies.fracture = false");
    std::vector<std::string> commands{"{do = 'terrain', height = 14, ramps = true}"};
    for (int index = 0; index < 8; ++index) {
        const Int3 low{4 + 7 * index, 4 + index * 9 % 22, 40};
        commands.push_back(block(std::to_string(index), {low, low + Int3{index % 4, 2, index % 3}}, "concrete"));
    }
    box.build(commands);
    box.run(300);
    EXPECT_EQ(of_all(box, "awake") + of_all(box, "violations"), 0);
    box.view().read(body_table).for_each([](RowId /*id*/, const Body& body) { EXPECT_EQ(body.hold, Hold::free); });
}

TEST(BodiesTerrain, ADeckBreaksUnderMoreThanItsCapacity) {
    // Each voxel of metal weighs 75 kg/m². Glass bears 2,000, and charcoal a quarter of the planks' 4,000.
    for (const auto& [deck, height, holds] : {std::tuple{"glass", 25, true},
                                              {"glass", 28, false},
                                              {"charcoal", 12, true},
                                              {"charcoal", 15, false},
                                              {"planks", 28, true}}) {
        Sandbox box = yard("data.motion.capacity.planks = 4000");
        box.build({fmt::format("{{do = 'fill', box = [[20, 4, 6], [43, 27, 6]], material = '{}'}}", deck),
                   block("a", {{29, 10, 7}, {34, 15, 6 + height}}, "metal")});
        box.run(40);
        EXPECT_EQ(box.measure("{of = 'voxels'}"), holds ? 576 : 576 - 36) << deck << height;
        EXPECT_EQ(of_body(box, "z") > 6.9 + height / 2.0, holds);
    }
}

TEST(BodiesStress, AStoutBodyIsSolvedInBlocksAndBearsItsWeight) {
    Sandbox box = yard();
    box.build({block("a", {{4, 4, 0}, {21, 21, 17}}, "stone")});
    box.run(30);
    // ρgh over its strength.
    EXPECT_NEAR(of_body(box, "stress"), 1400 * 9.81 * 0.9 / (35 * 30000), 0.001);
    // One solution, cell by cell, takes a pass for each layer.
    EXPECT_LT(box.counter("bodies.stress_work"), 18 * 18 * 18 * 18);
}

TEST(BodiesStress, ALargeBodyIsStressedAsBeamTheorySaysToo) {
    Sandbox box = yard("bodies.strength_unit = 60000");
    box.build({block("a", {{0, 2, 30}, {61, 29, 37}}, "concrete"), "{do = 'joint', box = [[0, 2, 30], [1, 29, 37]]}"});
    box.run(30);
    EXPECT_NEAR(of_body(box, "stress") / (3 * 1200 * 9.81 * 3 * 3 / 0.4 / (25 * 60000)), 1, 0.1);
}

}  // namespace
}  // namespace retick::bodies
