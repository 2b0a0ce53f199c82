#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "sim/systems/bodies/fields.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

namespace retick::bodies {
namespace {

constexpr const char* rigid = "bodies.fracture = false\n";
constexpr double gravity_voxels = 9.81 / 0.05;

TEST(BodiesMotion, CollisionsConserveMomentum) {
    Sandbox box = yard("world.gravity = 0\nbodies.fracture = false");
    box.build(
        {block("a", {{20, 14, 30}, {24, 16, 33}}, "metal", ", velocity = [3, 0.2, 0], spin = [1, 2, 3]"),
         block("b", {{30, 13, 31}, {32, 17, 36}}, "rubber", ", velocity = [-1, 0, 0.1], rotation = [10, 20, 30]")});
    const auto momentum = [&](const std::string& axis) {
        return of_body(box, "mass") * of_body(box, "velocity_" + axis) +
               of_body(box, "mass", "b") * of_body(box, "velocity_" + axis, "b");
    };
    const std::array before{momentum("x"), momentum("y"), momentum("z")};
    box.run(10);
    EXPECT_GT(of_body(box, "velocity_x", "b"), 1) << "they have met";
    EXPECT_NEAR(momentum("x"), before[0], 1e-5);
    EXPECT_NEAR(momentum("y"), before[1], 1e-5);
    EXPECT_NEAR(momentum("z"), before[2], 1e-5);
}

TEST(BodiesMotion, BounceHeightIsTheSquareOfElasticity) {
    for (const auto& [material, elasticity] : {std::pair{"rubber", 0.9}, {"wood", 0.3}}) {
        Sandbox box = yard();
        box.build({block("a", {{10, 10, 56}, {13, 13, 59}}, material)});
        while (of_body(box, "velocity_z") <= 0 && box.tick() < 100) box.run(1);
        double peak = 0;
        for (; of_body(box, "velocity_z") > 0; box.run(1)) peak = of_body(box, "z") - 2;
        EXPECT_NEAR(peak / (elasticity * elasticity * 56), 1, 0.05) << material;
    }
}

/// How far a wooden block goes in half a second on a wooden slope.
double slide_on(double degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    Sandbox box = yard();
    box.build({block("slope", {{12, 8, 20}, {51, 23, 21}}, "wood",
                     fmt::format(", fixed = true, rotation = [0, {}, 0]", degrees)),
               block("a", {{29, 13, 23}, {34, 18, 24}}, "wood", fmt::format(", rotation = [0, {}, 0]", degrees))});
    box.run(30);
    const double start = of_body(box, "x");
    const double speed = of_body(box, "speed");
    box.run(30);
    return (of_body(box, "x") - start) / std::cos(angle) - (degrees > 26.6 ? speed / 0.05 / 2 : 0);
}

TEST(BodiesMotion, ABlockSlidesOnlyAboveTheAngleOfFriction) {
    // atan(0.5) is 26.57 degrees.
    EXPECT_NEAR(slide_on(25), 0, 0.01);
    const double angle = 28 * std::numbers::pi / 180;
    EXPECT_NEAR(slide_on(28) / (gravity_voxels * (std::sin(angle) - 0.5 * std::cos(angle)) / 8), 1, 0.05);
}

TEST(BodiesMotion, AStackOfTenStandsForAMinuteAndSleeps) {
    for (const bool sleeps : {true, false}) {
        Sandbox box = yard(fmt::format("bodies.sleep = {}", sleeps));
        std::vector<std::string> stack;
        for (int level = 0; level < 10; ++level) {
            stack.push_back(block(level == 9 ? "a" : std::to_string(level),
                                  {{10, 10, 4 * level}, {13, 13, 4 * level + 3}}, "concrete"));
        }
        box.build(stack);
        box.run(3600);
        EXPECT_NEAR(of_body(box, "z"), 38, 0.05);
        EXPECT_NEAR(of_body(box, "x"), 12, 0.1);
        EXPECT_NEAR(of_body(box, "y"), 12, 0.1);
        EXPECT_EQ(of_all(box, "awake"), sleeps ? 0 : 10);
    }
}

TEST(BodiesMotion, NothingTunnelsThroughAWallOfOneVoxel) {
    for (int start = 2; start < 8; ++start) {
        for (const char* size : {", voxel_size = 0.5", ", spin = [9, 30, 5], rotation = [10, 20, 30]", ""}) {
            Sandbox box = yard(rigid);
            box.build({"{do = 'fill', box = [[30, 0, 0], [30, 31, 63]], material = 'stone'}",
                       block("a", {{start, 10, 20}, {start + start % 2, 10, 20}}, "metal",
                             std::string(", velocity = [20, 1, 0]") + size)});
            box.run(30);
            EXPECT_LT(of_body(box, "x"), 30) << start << size;
        }
    }
}

TEST(BodiesMotion, ABodyThatIsStruckDoesNotTunnelEither) {
    Sandbox box = yard("world.gravity = 0\nbodies.fracture = false");
    box.build({"{do = 'fill', box = [[30, 0, 0], [30, 31, 63]], material = 'stone'}",
               block("a", {{28, 10, 20}, {28, 10, 20}}, "rubber"),
               block("b", {{5, 9, 19}, {7, 11, 21}}, "metal", ", velocity = [20, 0, 0]")});
    box.run(30);
    EXPECT_LT(of_body(box, "x"), 30);
    EXPECT_LT(of_body(box, "x", "b"), 30);
}

TEST(BodiesMotion, ASlideCrossesSeamsAndStopsWhereFrictionSays) {
    Sandbox box = yard();
    box.build({"{do = 'fill', box = [[0, 0, 0], [63, 31, 1]], material = 'metal'}",
               block("a", {{2, 10, 2}, {7, 15, 3}}, "metal", ", velocity = [4, 0, 0], rotation = [0, 0, 20]")});
    box.run(120);
    EXPECT_NEAR((of_body(box, "x") - 5) * 0.05 / (4 * 4 / (2 * 0.4 * 9.81)), 1, 0.02);
}

TEST(BodiesMotion, ASleeperWakesWhenItsGroundGoesOrItIsHit) {
    Sandbox box = yard();
    box.build({"{do = 'fill', box = [[0, 0, 0], [20, 20, 9]], material = 'stone'}",
               block("a", {{5, 5, 10}, {8, 8, 13}}, "concrete"), block("b", {{5, 5, 14}, {8, 8, 17}}, "concrete")});
    box.run(60);
    ASSERT_EQ(of_all(box, "awake"), 0);
    const std::uint64_t asleep = box.state_hash();
    box.run(5);
    EXPECT_EQ(box.state_hash(), asleep);
    box.input({"{do = 'dig', box = [[0, 0, 0], [20, 20, 9]]}"});
    box.run(120);
    EXPECT_NEAR(of_body(box, "z", "b"), 6, 0.05);
    ASSERT_EQ(of_all(box, "awake"), 0);
    box.input({block("c", {{5, 5, 9}, {8, 8, 10}}, "wood")});
    box.run(10);
    EXPECT_EQ(of_all(box, "awake"), 3);
}

TEST(BodiesMotion, AContactThatHasPartedKeepsNoImpulse) {
    Sandbox box = yard();
    box.build({block("a", {{10, 10, 0}, {13, 13, 3}}, "wood")});
    box.run(10);
    ASSERT_THAT(box.view().read(contact_lists).get(1), testing::SizeIs(1));
    // It rises slowly, so that the floor is still near enough for a manifold.
    box.input({"{do = 'push', body = 'a', impulse = [0, 0, 2.3]}"});
    ASSERT_GT(of_body(box, "z"), 2.05);
    EXPECT_TRUE(box.view().read(contact_lists).get(1).empty());
}

TEST(BodiesMotion, WakingAnIslandWakesAllOfItAndNoOther) {
    Sandbox box = yard(rigid);
    std::vector<std::string> stacks;
    // The ids of the three stacks are interleaved.
    for (int index = 0; index < 9; ++index) {
        const Int3 low{5 + index % 3 * 20, 5, index / 3 * 4};
        stacks.push_back(block(std::to_string(index), {low, low + Int3{3, 3, 3}}, "concrete"));
    }
    box.build(stacks);
    box.run(90);
    ASSERT_EQ(of_all(box, "awake"), 0);
    box.input({block("left", {{5, 5, 12}, {8, 8, 12}}, "wood"), block("right", {{45, 5, 12}, {48, 8, 12}}, "wood")});
    for (int index = 0; index < 9; ++index)
        EXPECT_EQ(of_body(box, "awake", std::to_string(index)), index % 3 == 1 ? 0 : 1) << index;
}

TEST(BodiesMotion, APendulumOnAHingeKeepsItsPeriod) {
    Sandbox box = yard(rigid);
    box.build({block("a", {{30, 10, 30}, {30, 10, 50}}, "metal", ", velocity = [0.2, 0, 0]"),
               "{do = 'joint', kind = 'hinge', box = [[30, 10, 50], [30, 10, 50]]}"});
    int crossings = 0;
    for (bool is_east = true; crossings < 4 && box.tick() < 600;) {
        box.run(1);
        if ((of_body(box, "x") > 30.5) == is_east) continue;
        is_east = !is_east;
        ++crossings;
    }
    const double period = 2 * std::numbers::pi * std::sqrt(((21 * 21 + 1) / 12.0 + 100) / (gravity_voxels * 10));
    EXPECT_NEAR(static_cast<double>(box.tick()) / 60 / 2 / period, 1, 0.01);
    EXPECT_NEAR(of_body(box, "y"), 10.5, 0.001);
}

TEST(BodiesMotion, AJointBreaksAboveItsLimit) {
    // The two blocks weigh 235 N together, and the lower one half of that.
    for (const auto& [limit, joints] : {std::pair{130, 2}, {105, 1}}) {
        Sandbox box = yard(rigid);
        box.build({block("top", {{10, 10, 34}, {13, 13, 37}}, "metal"),
                   block("a", {{10, 10, 30}, {13, 13, 33}}, "metal"),
                   "{do = 'joint', body = 'top', box = [[10, 10, 37], [13, 13, 37]]}",
                   fmt::format("{{do = 'joint', box = [[10, 10, 33], [13, 13, 34]], force_max = {}}}", limit)});
        box.run(90);
        EXPECT_EQ(of_all(box, "joints"), joints);
        EXPECT_NEAR(of_body(box, "z"), joints == 2 ? 32 : 2, 0.05);
    }
}

TEST(BodiesMotion, PlanarBodiesKeepTheirPlane) {
    Sandbox box = yard("bodies.planar = true");
    box.build({block("a", {{10, 10, 20}, {15, 11, 22}}, "wood", ", velocity = [2, 3, 0], spin = [4, 5, 6]"),
               block("b", {{18, 11, 0}, {24, 13, 5}}, "wood")});
    box.run(20);
    EXPECT_GT(of_body(box, "tilt"), 10);
    box.run(200);
    EXPECT_EQ(of_body(box, "y"), 11);
    const Rotation rotation = box.view().read(body_table).find(1)->rotation;
    EXPECT_EQ(rotation.axis.x, zero);
    EXPECT_EQ(rotation.axis.z, zero);
}

TEST(BodiesMotion, AVoxelSizeOfItsOwnKeepsTheMassAndTheSize) {
    Sandbox box = yard();
    box.build({block("a", {{10, 10, 5}, {13, 13, 8}}, "wood", ", voxel_size = 0.5"),
               block("b", {{20, 10, 5}, {23, 13, 8}}, "wood", ", voxel_size = 2")});
    box.run(120);
    EXPECT_EQ(of_body(box, "voxels"), 512);
    EXPECT_EQ(of_body(box, "voxels", "b"), 8);
    for (const char* name : {"a", "b"}) {
        EXPECT_NEAR(of_body(box, "mass", name), 600 * 0.008, 1e-6);
        EXPECT_NEAR(of_body(box, "z", name), 2, 0.02);
    }
}

TEST(BodiesMotion, TheColumnsOfAPositionAreInVoxels) {
    Sandbox box = yard();
    box.build({block("a", {{10, 10, 5}, {12, 13, 8}}, "wood")});
    const Field& table = box.view().read(body_table).field();
    const auto column = std::ranges::find(table.info().columns, "position.x", &Column::name);
    ASSERT_NE(column, table.info().columns.end());
    EXPECT_EQ(std::ldexp(column->load(table.data(0) + table.record_bytes()), -column->fraction_bits), 11.5);
}

TEST(BodiesMotion, TheHardestCommandsLeaveEveryBodyInTheWorld) {
    for (const char* scale :
         {"world.voxel = 0.005\nworld.gravity = 50\n", "world.voxel = 4\n", "bodies.fracture = false\n"}) {
        Sandbox box = yard(std::string(scale) + "bodies.speed_max = 1000");
        box.build(
            {block("a", {{0, 0, 0}, {15, 15, 15}}, "metal",
                   ", velocity = [1000, 1000, 1000], spin = [60, 60, 60], voxel_size = 4"),
             block("b", {{20, 20, 20}, {20, 20, 20}}, "leaves", ", velocity = [-1000, 0, -1000], voxel_size = 0.25"),
             block("c", {{0, 30, 40}, {63, 30, 40}}, "rubber", ", spin = [60, -60, 60]"),
             "{do = 'push', body = 'c', impulse = [1e9, -1e9, 1e9]}", "{do = 'crush', at = [1, 1, 1], force = 1e9}",
             "{do = 'explode', at = [30, 20, 30], power = 1e9, radius = 24}"});
        for (int tick = 0; tick < 60; ++tick) {
            box.run(1);
            const auto inside = [&](RowId /*id*/, const auto& row) {
                EXPECT_TRUE(Box::of_size({65, 33, 65}).contains(row.position.cell()));
            };
            box.view().read(body_table).for_each(inside);
            box.view().read(debris_table).for_each(inside);
        }
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
}

TEST(BodiesMotion, ACollapseIsTheSameOnAnyThreadsAndAfterARestore) {
    const std::vector<std::string> scene{
        "{do = 'structure', template = 'wall', box = [[4, 10, 0], [43, 11, 15]], material = 'concrete'}",
        "{do = 'explode', at = [20, 8, 3], power = 25}"};
    Sandbox plain = yard();
    Sandbox other = yard("", {.threads = 3});
    plain.build(scene);
    other.build(scene);
    plain.run(50);
    other.run(20);
    const Snapshot middle = other.snapshot();
    other.run(15);
    other.restore(middle);
    for (int tick = 0; tick < 30; ++tick) {
        if (tick % 7 == 3) other.drop_caches();
        other.run(1);
    }
    EXPECT_GT(of_all(plain, "broken"), 0);
    EXPECT_EQ(other.state_hash(), plain.state_hash());
}

}  // namespace
}  // namespace retick::bodies
