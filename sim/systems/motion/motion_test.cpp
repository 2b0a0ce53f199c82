#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "sim/space/occupants.hpp"
#include "sim/systems/motion/crowd.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::motion {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr double voxel_m = 0.05;
constexpr double g = 9.81;
constexpr double tick_s = 1.0 / ticks_per_second;

Sandbox yard(const std::string& more = "") {
    return Sandbox("systems = ['motion']\n world.size = [200, 64, 120]\n" + more);
}

std::string entity(const std::string& kind, Int3 at, const std::string& more = "") {
    return fmt::format("{{do = 'entity', kind = '{}', at = [{}, {}, {}]{}}}", kind, at.x, at.y, at.z, more);
}

std::string fill(const Box& box, const std::string& material = "stone", const std::string& more = "") {
    return fmt::format("{{do = 'fill', box = {}, material = '{}'{}}}", Value(box).to_string(), material, more);
}

double of(Sandbox& box, const std::string& what, int id = 1) {
    return box.measure(fmt::format("{{of = 'entity.{}', id = {}}}", what, id));
}

double count(Sandbox& box) {
    return box.measure("{of = 'entities'}");
}

std::string why_declined(Sandbox& box, const std::string& command) {
    const std::uint64_t before = box.state_hash();
    const std::vector<Notice> notices = box.input({command});
    EXPECT_EQ(box.state_hash(), before);
    return notices.empty() ? "not declined" : notices[0].message;
}

const std::string player = entity("person", {20, 20, 0}, ", player = 1");
constexpr const char* go_east = "{do = 'walk', player = 1, direction = [1, 0]}";

TEST(Motion, FallsInTheTextbookTimeAndDoesNotBounce) {
    for (const auto& [voxel, gravity] : {std::pair{0.05, 9.81}, {1.0, 5.0}, {0.02, 1.62}}) {
        for (const int height : {1, 7, 40, 119}) {
            Sandbox box = yard(fmt::format("world.voxel = {}\n world.gravity = {}", voxel, gravity));
            box.build({entity("crate", {20, 20, height})});
            int ticks = 0;
            for (; of(box, "z") > 0; ++ticks) box.run(1);
            EXPECT_NEAR(ticks * tick_s, std::sqrt(2 * height * voxel / gravity), tick_s) << voxel << " " << height;
            box.run(1);
            EXPECT_EQ(of(box, "z"), 0);
            EXPECT_EQ(of(box, "speed"), 0);
        }
    }
}

TEST(Motion, FallsThroughLeavesAsThroughAir) {
    Sandbox box("systems = ['motion']\n world.size = [16, 16, 48]");
    box.build({fill({{0, 0, 30}, {15, 15, 32}}, "leaves"), entity("crate", {8, 8, 40})});
    box.run(30);
    EXPECT_NEAR(of(box, "z"), 40 - g * 0.5 * 0.5 / 2 / voxel_m, 0.01);
    box.run(9);
    EXPECT_EQ(of(box, "z"), 0);
}

TEST(Motion, SlidesTheTextbookDistanceAndStopsForGood) {
    for (const double friction : {0.3, 1.0}) {
        for (const double speed : {1.0, 2.5, 5.0}) {
            Sandbox box = yard(fmt::format("motion.friction = {}", friction));
            box.build({entity("crate", {10, 5, 0}, fmt::format(", velocity = [{}, {}, 0]", 0.8 * speed, 0.6 * speed))});
            box.run(120);
            const double expected_m = speed * speed / (2 * friction * g);
            EXPECT_NEAR(std::hypot(of(box, "x") - 10.5, of(box, "y") - 5.5) * voxel_m, expected_m, 0.02 * expected_m);
            const std::uint64_t at_rest = box.state_hash();
            box.run(5);
            EXPECT_EQ(box.state_hash(), at_rest);
        }
    }
}

TEST(Motion, AcceleratesByForceOverMassUpToItsGreatestForce) {
    for (const auto& [asked_n, given_n] : {std::pair{350, 350}, {1400, 1400}, {900'000, 1400}}) {
        Sandbox box = yard("motion.friction = 0");
        box.build({player, fmt::format("{{do = 'exert', player = 1, force = [{}, 0, 0]}}", asked_n)});
        box.run(5);
        EXPECT_NEAR(of(box, "speed"), given_n / 70.0 * 5 * tick_s, 1e-4);
        EXPECT_NEAR(of(box, "energy"), 1000 - 5 * given_n * 0.000002, 1e-9);
    }
}

TEST(Motion, WalksNoFasterOnTheDiagonal) {
    Sandbox straight = yard();
    Sandbox diagonal = yard();
    straight.build({player, go_east});
    diagonal.build({player, "{do = 'walk', player = 1, direction = [1, 1]}"});
    for (const int ticks : {4, 40}) {
        straight.run(ticks);
        diagonal.run(ticks);
        EXPECT_NEAR(of(straight, "speed"), std::min(2.0, (1400 / 70.0 - g) * ticks * tick_s), 1e-3);
        EXPECT_NEAR(of(diagonal, "speed"), of(straight, "speed"), 1e-3);
    }
    EXPECT_EQ(of(diagonal, "x"), of(diagonal, "y"));
}

TEST(Motion, KeepsOnlyTheDominantAxisWhenDiagonalsAreOff) {
    Sandbox box = yard("motion.diagonal = false");
    box.build({player, "{do = 'walk', player = 1, direction = [0.6, 0.8]}"});
    box.run(20);
    EXPECT_EQ(of(box, "x"), 20.5);
    EXPECT_GT(of(box, "y"), 24);
}

TEST(Motion, StopsBelowItsLeastSpeedUnlessDriven) {
    Sandbox box = yard("motion.friction = 0\n data.motion.kinds.person.min_speed = 0.5");
    box.build({entity("person", {20, 10, 0}, ", velocity = [0.49, 0, 0]"),
               entity("person", {20, 30, 0}, ", velocity = [0.51, 0, 0]"), entity("person", {20, 50, 0}),
               "{do = 'exert', id = 3, force = [70, 0, 0]}"});
    box.run(6);
    EXPECT_EQ(of(box, "speed", 1), 0);
    EXPECT_NEAR(of(box, "speed", 2), 0.51, 1e-4);
    EXPECT_NEAR(of(box, "speed", 3), 0.1, 1e-4);
}

TEST(Motion, StopsWhenItsEnergyIsSpent) {
    Sandbox box = yard("data.motion.kinds.person.energy = 0.028");
    box.build({player, go_east});
    box.run(10);
    EXPECT_GT(of(box, "speed"), 1);
    EXPECT_EQ(of(box, "energy"), 0);
    box.run(20);
    EXPECT_EQ(of(box, "speed"), 0);
    EXPECT_THAT(why_declined(box, "{do = 'jump', player = 1}"), HasSubstr("too little energy"));
}

TEST(Motion, JumpsToTheTextbookHeightOrToTheCeiling) {
    Sandbox box = yard();
    box.build({fill({{50, 0, 37}, {70, 63, 37}}), player, entity("person", {60, 20, 0})});
    box.input({"{do = 'jump', id = 1}", "{do = 'jump', id = 2}"});
    double open = 0;
    double roofed = 0;
    for (int tick = 0; tick < 40; ++tick, box.run(1)) {
        open = std::max(open, of(box, "z", 1));
        roofed = std::max(roofed, of(box, "z", 2));
    }
    EXPECT_NEAR(open, 3 * 3 / (2 * g) / voxel_m, 0.01);
    EXPECT_EQ(roofed, 37 - 34);
}

TEST(Motion, StepsUpLowLedgesAndStopsFlushAgainstHighOnes) {
    Sandbox box = yard();
    box.build({fill({{30, 0, 0}, {60, 63, 2}}), fill({{50, 0, 3}, {60, 63, 6}}), player, go_east});
    box.run(90);
    EXPECT_EQ(of(box, "z"), 3);
    EXPECT_EQ(of(box, "x"), 50 - 4);
}

TEST(Motion, PassesNoThinWallOrFloorAtTopSpeed) {
    Sandbox box = yard("data.motion.kinds.crate.max_speed = 100");
    box.build({fill({{100, 0, 0}, {100, 63, 40}}), fill({{150, 0, 20}, {199, 63, 20}}),
               entity("crate", {10, 20, 9}, ", velocity = [100, 0, 0]"),
               entity("crate", {170, 20, 110}, ", velocity = [0, 0, -100]")});
    box.run(10);
    EXPECT_EQ(of(box, "x", 1), 95);
    EXPECT_EQ(of(box, "z", 2), 21);
}

TEST(Motion, FollowsARampUpAndDownWhereACubeStopsIt) {
    const std::string metre_world = "systems = ['motion']\n world = {size = [12, 3, 8], voxel = 1, gravity = 5}";
    const std::vector<std::string> hill{fill({{3, 0, 0}, {5, 2, 0}}), entity("person", {1, 1, 0}, ", player = 1"),
                                        go_east};
    Sandbox cubes(metre_world);
    cubes.build(hill);
    cubes.run(240);
    EXPECT_NEAR(of(cubes, "x"), 2.8, 1e-4);

    Sandbox ramps(metre_world);
    ramps.build(hill);
    ramps.input({"{do = 'ramp', box = [[3, 0, 0], [3, 2, 0]], uphill = 'east'}",
                 "{do = 'ramp', box = [[5, 0, 0], [5, 2, 0]], uphill = 'west'}"});
    for (int tick = 0; tick < 240; ++tick, ramps.run(1)) {
        // It rests on whichever edge of its footprint is higher.
        const double x = of(ramps, "x");
        ASSERT_NEAR(of(ramps, "z"), std::clamp(std::min(x + 0.2 - 3, 6 - (x - 0.2)), 0.0, 1.0), 1e-4) << x;
        ASSERT_EQ(of(ramps, "supported"), 1);
    }
    EXPECT_GT(of(ramps, "x"), 8);
}

TEST(Motion, SolidsShareTheirMomentumWhenTheyMeet) {
    Sandbox box = yard("motion.friction = 0");
    box.build({entity("weight", {10, 20, 0}, ", velocity = [3, 0, 0]"),
               entity("crate", {40, 22, 0}, ", velocity = [-1, 0, 0]")});
    box.run(30);
    for (const int id : {1, 2}) EXPECT_NEAR(of(box, "speed", id), (100 * 3 - 20 * 1) / 120.0, 1e-4);
    EXPECT_GE(of(box, "x", 2) - of(box, "x", 1), 9);
}

TEST(Motion, LiquidsFeelNoFrictionAndPassEntitiesButNotTerrain) {
    Sandbox box = yard();
    box.build({fill({{80, 0, 0}, {80, 63, 9}}), entity("slime", {10, 20, 0}, ", velocity = [2, 0, 0]"),
               entity("crate", {30, 20, 0})});
    box.run(60);
    EXPECT_NEAR(of(box, "x"), 10.5 + 2 / voxel_m, 0.01);
    box.run(60);
    EXPECT_EQ(of(box, "x"), 77);
    EXPECT_EQ(of(box, "x", 2), 30.5);
}

TEST(Motion, LiquidsFlowDownASlopeOnWhichSolidsStay) {
    Sandbox box = yard();
    std::vector<std::string> commands;
    for (int step = 0; step < 60; ++step) commands.push_back(fill({{0, 0, step}, {119 - 2 * step, 63, step}}));
    commands.insert(commands.end(), {entity("slime", {20, 10, 0}), entity("crate", {20, 40, 0})});
    box.build(commands);
    box.run(30);
    // A slope of 1 in 2 gives a level acceleration of 0.4 g.
    const double expected = 0.4 * g * 0.5 * 0.5 / 2 / voxel_m;
    EXPECT_NEAR(of(box, "x") - 20.5, expected, 0.02 * expected);
    EXPECT_EQ(of(box, "x", 2), 20.5);
}

TEST(Motion, GasesRiseThroughTerrainToTheTopOfTheWorld) {
    Sandbox box = yard("motion.diffusion = 0");
    box.build({fill({{0, 0, 9}, {199, 63, 11}}), entity("fume", {20, 20, 0})});
    box.run(120);
    // It gains 0.5 m/s in the first second, and that is its greatest speed.
    EXPECT_NEAR(of(box, "z"), (0.25 + 0.5) / voxel_m, 0.02);
    box.run(700);
    EXPECT_EQ(of(box, "z"), 120 - 8);
}

TEST(Motion, GasesSpreadAsEinsteinSaid) {
    constexpr int puffs = 600;
    Sandbox box = yard("motion = {buoyancy = 0, diffusion = 0.01}");
    box.build(std::vector(puffs, entity("fume", {100, 32, 60})));
    box.run(ticks_per_second);
    double square_m2 = 0;
    for (const Mover& puff : gather(box.view()))
        square_m2 += std::pow(length(puff.entity.position - Vec3::centre_of({100, 32, 60})).raw / 65536.0 * voxel_m, 2);
    EXPECT_NEAR(square_m2 / puffs, 6 * 0.01, 0.006);
}

TEST(Motion, AStackPassesItsMassDownAndSharesItByArea) {
    Sandbox box = yard();
    box.build({entity("crate", {20, 20, 0}), entity("crate", {30, 20, 0}), entity("crate", {23, 20, 0}),
               entity("weight", {23, 20, 0})});
    box.run(2);
    EXPECT_EQ(of(box, "z", 4), 20);
    EXPECT_EQ(of(box, "load", 3), 100);
    EXPECT_EQ(of(box, "load", 1), 0.7 * 120);
    EXPECT_EQ(of(box, "load", 2), 36);
}

TEST(Motion, AnEntityCollapsesOnlyWhenItsLoadIsOverItsCapacity) {
    for (const auto& [capacity, left] : {std::pair{"100", 2}, {"99.999", 1}, {"-1", 2}}) {
        Sandbox box = yard(std::string("data.motion.kinds.crate.capacity = ") + capacity);
        box.build({entity("crate", {20, 20, 0}), entity("weight", {20, 20, 14})});
        box.run(60);
        EXPECT_EQ(count(box), left) << capacity;
        EXPECT_EQ(of(box, "z", 2), left == 2 ? 10 : 0);
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
}

TEST(Motion, TerrainCollapsesOnlyWhenItsLoadIsOverItsCapacity) {
    // 100 kg on 0.45 m square is 493.8 kg/m², and this footprint covers 9 by 9 whole voxels.
    for (const auto& [capacity, broken] : {std::pair{495, 0}, {493, 81}, {-1, 0}}) {
        Sandbox box = yard(fmt::format(
            "data.motion.capacity.glass = {}\n data.motion.kinds.weight.size = [0.45, 0.45, 0.3]", capacity));
        box.build({fill({{0, 0, 10}, {39, 39, 10}}, "glass"), entity("weight", {20, 20, 11})});
        box.run(60);
        EXPECT_EQ(box.measure("{of = 'voxels'}"), 40 * 40 - broken) << capacity;
        EXPECT_EQ(of(box, "z"), broken > 0 ? 0 : 11);
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
}

TEST(Motion, SlidesOffWhatCannotBeStackedOn) {
    Sandbox box = yard();
    box.build({player, entity("crate", {20, 22, 0})});
    EXPECT_EQ(of(box, "z", 2), 34);
    box.run(90);
    EXPECT_EQ(of(box, "z", 2), 0);
    EXPECT_GE(of(box, "y", 2), 20.5 + 9);
    EXPECT_EQ(of(box, "load", 1), 0);
}

TEST(Motion, CarriesWhatStandsOnItUpAStep) {
    Sandbox box = yard("data.motion.kinds.person.can_stack = true");
    box.build({fill({{40, 0, 0}, {199, 63, 1}}), player, entity("crate", {20, 20, 0})});
    box.input({"{do = 'walk', player = 1, direction = [0.7, 0]}"});
    box.run(90);
    EXPECT_EQ(of(box, "z", 2), 2 + 34);
    EXPECT_NEAR(of(box, "x", 2), of(box, "x", 1), 1);
}

TEST(Motion, IsLiftedOutOfNewTerrainAndFallsWhenItIsDugAway) {
    Sandbox box = yard();
    box.build({player});
    box.input({fill({{0, 0, 0}, {39, 39, 11}})});
    EXPECT_EQ(of(box, "z"), 12);
    box.input({fill({{0, 0, 4}, {39, 39, 11}}, "air")});
    box.run(30);
    EXPECT_EQ(of(box, "z"), 4);
}

TEST(Motion, TellsOthersWhereThePlayersAre) {
    Sandbox box = yard();
    box.build({entity("crate", {50, 50, 0}), player});
    const auto players = [&] {
        std::vector<Vec3> positions;
        for (const space::Occupant* thing : space::Occupants(box.view()).all()) {
            if (thing->is_player) positions.push_back(thing->pose.origin);
        }
        return positions;
    };
    EXPECT_THAT(players(), testing::ElementsAre(Vec3{Fixed::ratio(41, 2), Fixed::ratio(41, 2), {}}));
    box.input({"{do = 'remove_entity', player = 1}"});
    EXPECT_THAT(players(), IsEmpty());
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(Motion, DeclinesWhatCannotBeDone) {
    Sandbox box("systems = ['motion']\n world.size = [9, 40, 3]");
    box.build({entity("person", {0, 0, 0}, ", player = 1"), entity("weight", {4, 30, 0})});
    EXPECT_THAT(why_declined(box, entity("crate", {4, 20, 0})), HasSubstr("wider than the world"));
    EXPECT_THAT(why_declined(box, entity("person", {4, 20, 0}, ", player = 1")), HasSubstr("player 1 has an entity"));
    EXPECT_THAT(why_declined(box, "{do = 'jump', player = 2}"), HasSubstr("player 2 has no entity"));
    EXPECT_THAT(why_declined(box, "{do = 'jump', id = 9}"), HasSubstr("no entity 9"));
    EXPECT_THAT(why_declined(box, "{do = 'walk', id = 2, direction = [1, 0]}"), HasSubstr("max_force"));
}

TEST(Motion, RefusesBadKinds) {
    const auto error = [](const char* data) { return error_of([&] { yard(std::string("data.motion.") + data); }); };
    EXPECT_THAT(error("kinds.crate.mass = 0"), HasSubstr("mass"));
    EXPECT_THAT(error("kinds.crate.id = 1"), HasSubstr("share the id 1"));
    EXPECT_THAT(error("kinds.crate.state = 'plasma'"), HasSubstr("state"));
    EXPECT_THAT(error("capacity.glass = -0.5"), HasSubstr("-1 for any"));
}

TEST(Motion, ACrowdOnRoughGroundNeverEntersTerrainOrItself) {
    Sandbox box("systems = ['motion']\n world.size = [64, 64, 64]");
    std::vector<std::string> commands{"{do = 'terrain', height = 8, relief = 8}"};
    constexpr int crowd = 24;
    const Random random(1, "crowd");
    for (int index = 0; index < crowd; ++index) {
        const Int3 at{random.at(index, 0).below(64), random.at(index, 1).below(64), 30};
        commands.push_back(entity(index % 2 == 0 ? "weight" : "person", at));
    }
    box.build(commands);
    for (int tick = 0; tick < 400; ++tick) {
        const auto part = [&](int key) { return random.at(tick, 10 + key).between(-4, 4); };
        box.input({fmt::format("{{do = 'kick', id = {}, velocity = [{}, {}, {}]}}", 1 + tick % crowd, part(0), part(1),
                               part(2))});
        const std::vector<Mover> movers = gather(box.view());
        const Ground ground(box.view());
        for (const Mover& mover : movers) {
            ASSERT_EQ(ground.clear_height(mover.bounds()), mover.entity.position.z) << tick;
            ASSERT_TRUE(ground.is_within_walls(mover.bounds()));
            ASSERT_EQ(
                std::ranges::count_if(movers, [&](auto& other) { return other.bounds().overlaps(mover.bounds()); }), 1)
                << tick;
        }
    }
}

}  // namespace
}  // namespace retick::motion
