#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>
#include <tuple>

#include "sim/systems/hex/testing/worlds.hpp"

namespace retick::hex {
namespace {

const double column_width = std::sqrt(3.0) / 2;
constexpr double top_speed = 10579.0 / 65536 * 60;

/// Places an object at a point given in metres east and north of cell [0, 0].
std::string place(std::string_view type, double x, double y, double east = 0, double north = 0, double mass = 1) {
    const double r = y / 0.75;
    return fmt::format(
        "{{do = 'hex.place', type = '{}', at = [{:.6f}, {:.6f}], velocity = [{:.6f}, {:.6f}], mass = {}}}", type,
        x / column_width - r / 2, r, east, north, mass);
}

double speed_east(const Object& object) {
    return object.velocity.x * 60.0 / one;
}

TEST(HexPhysics, AFreeObjectKeepsItsVelocityAndComesRoundTheWorld) {
    Sandbox box(plane_config(10, 8));
    box.build({place("bead", 0, 0, column_width * 5, 0)});
    box.run(60);
    EXPECT_EQ(objects_of(box)[0].at.cell, Int2(5, 0));
    box.run(60);
    EXPECT_EQ(objects_of(box)[0].at.cell, Int2(0, 0));
    EXPECT_LT(std::abs(objects_of(box)[0].at.offset.x), 120);
}

TEST(HexPhysics, SpeedIsCappedInEveryDirection) {
    for (int degrees = 0; degrees < 360; degrees += 17) {
        Sandbox box(plane_config(16, 16));
        box.build({place("bead", 0, 0, 0, 0, 0.001),
                   fmt::format("{{do = 'hex.spell', at = [0, 0], radius = 2, thrust = 5000, heading = {}}}", degrees)});
        box.run(1);
        const Int2 velocity = objects_of(box)[0].velocity;
        EXPECT_LE(std::hypot(velocity.x, velocity.y), 10579);
        EXPECT_GE(std::hypot(velocity.x, velocity.y), 10576);
        EXPECT_NEAR(std::remainder(std::atan2(velocity.y, velocity.x) * 180 / std::numbers::pi - degrees, 360), 0,
                    0.05);
    }
}

TEST(HexPhysics, ASlowCollisionIsElastic) {
    Sandbox box(plane_config(32, 8));
    box.build({place("bead", 0, 0, 2, 0, 3), place("bead", 3, 0)});
    box.run(90);
    // (m1 - m2) / (m1 + m2) and 2 m1 / (m1 + m2) of the speed.
    EXPECT_NEAR(speed_east(objects_of(box)[0]), 1, 0.03);
    EXPECT_NEAR(speed_east(objects_of(box)[1]), 3, 0.03);
}

TEST(HexPhysics, CohesionHoldsAPairWhereItsForcesCancel) {
    Sandbox box(plane_config(8, 8));
    box.build({place("drop", 0, 0), place("drop", 1.3, 0)});
    box.run(300);
    const double reach_m = std::sqrt(7.0) / 2;
    EXPECT_NEAR(box.measure("{of = 'hex.gap'}"), reach_m - (reach_m - 1) * 45 / 150, 0.003);
}

TEST(HexPhysics, LayersPassThroughEachOther) {
    Sandbox box(plane_config(16, 8));
    box.build({place("bead", 0, 0, 3), place("kite", 2, 0)});
    box.run(90);
    EXPECT_NEAR(box.measure("{of = 'hex.speed', layer = 'object'}"), 3, 0.001);
    EXPECT_EQ(box.measure("{of = 'hex.speed', layer = 'air'}"), 0);
}

TEST(HexPhysics, DampingIsExponentialAndEndsInRest) {
    Sandbox box(plane_config(8, 8, "hex.damping = 1"));
    box.build({place("bead", 0, 0, -8)});
    box.run(60);
    EXPECT_NEAR(box.measure("{of = 'hex.speed'}"), 8 / std::numbers::e, 0.04);
    box.run(400);
    EXPECT_EQ(box.measure("{of = 'hex.speed'}"), 0);
}

TEST(HexPhysics, AChainMergesInOneTickIntoItsLowestId) {
    // Several of these have no lower id beside them, and the chain crosses the edge.
    Sandbox box(plane_config(12, 8, "hex.stiffness = 0"));
    std::vector<std::string> chain;
    for (const int link : {2, -4, 4, -2, 0, 3, -3, 1, -1})
        chain.push_back(place("bead", link * 0.87, 0, 0, link * 0.2, link + 5));
    box.build(chain);
    box.run(1);
    ASSERT_EQ(box.view().read(objects).ids(), std::vector<RowId>{1});
    EXPECT_EQ(objects_of(box)[0].mass, 45'000);
    EXPECT_EQ(objects_of(box)[0].at.cell, Int2(2, 0));
    EXPECT_NEAR(box.measure("{of = 'hex.speed'}"), 12.0 / 45, 0.003);
}

TEST(HexPhysics, MassIsExactAndMomentumHoldsToRounding) {
    Sandbox box(plane_config(24, 20));
    box.build({"{do = 'hex.scatter', type = 'bead', count = 30, speed = 3, velocity = [1, -0.5], mass = 2.5}",
               "{do = 'hex.scatter', type = 'drop', count = 50, speed = 3}"});
    const auto momentum = [&] {
        return std::pair(box.measure("{of = 'hex.momentum_x'}"), box.measure("{of = 'hex.momentum_y'}"));
    };
    for (int tick = 0; tick < 600; ++tick) {
        const auto before = momentum();
        box.run(1);
        // Half a unit of velocity for each kilogram, were every rounding to go the same way.
        const double bound = 125 * 0.5 * 60 / one;
        ASSERT_NEAR(momentum().first, before.first, bound);
        ASSERT_NEAR(momentum().second, before.second, bound);
        ASSERT_EQ(box.measure("{of = 'hex.mass'}"), 125);
    }
    EXPECT_GT(box.counter("hex.merges"), 3);
}

TEST(HexPhysics, ForcesBetweenEqualMassesCancelExactly) {
    Sandbox box(plane_config(20, 20));
    box.build({"{do = 'hex.scatter', type = 'drop', count = 80, speed = 1}"});
    const double before = box.measure("{of = 'hex.momentum_x'}");
    box.run(300);
    EXPECT_EQ(box.measure("{of = 'hex.count'}"), 80);
    EXPECT_LT(box.measure("{of = 'hex.gap'}"), 1.3);
    EXPECT_EQ(box.measure("{of = 'hex.momentum_x'}"), before);
}

TEST(HexPhysics, NeverTwoInACellNorCloserThanOne) {
    Sandbox box(plane_config(16, 12));
    box.build();
    for (int tick = 1; tick <= 1500; ++tick) {
        box.input(busy_commands(tick));
        const std::vector<Object> all = objects_of(box);
        std::set<std::tuple<int, int, int>> taken;
        for (const Object& object : all) {
            ASSERT_TRUE(taken.emplace(object.at.cell.x, object.at.cell.y, object.layer).second);
            ASSERT_LE(squared_length(object.at.offset), std::int64_t{one / 2} * (one / 2));
        }
        ASSERT_GE(least_distance(all, Int2(16, 12)), 1) << "tick " << tick;
        ASSERT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
    EXPECT_GT(box.counter("hex.merges"), 200);
    EXPECT_NE(box.view().read(reacted_mass), 0);
}

TEST(HexPhysics, NothingTunnelsAtTopSpeed) {
    // With no forces to help, any two whose paths pass within 0.98 must merge.
    for (int trial = 0; trial < 300; ++trial) {
        const auto share = [&](int key) { return Random(1, "aim").with(trial).with(key).share().raw / 65536.0; };
        const double east = std::cos(share(0) * 2 * std::numbers::pi);
        const double north = std::sin(share(0) * 2 * std::numbers::pi);
        const double apart = 2 + share(1);
        const double aside = (2 * share(2) - 1) * 0.98;
        Sandbox box(plane_config(12, 12, "hex.stiffness = 0"));
        box.build({place("bead", share(3), share(4), east * top_speed, north * top_speed),
                   place("bead", share(3) + east * apart - north * aside, share(4) + north * apart + east * aside,
                         -east * top_speed, -north * top_speed)});
        box.run(12);
        ASSERT_EQ(objects_of(box).size(), 1U) << "trial " << trial;
    }
}

TEST(HexPhysics, WrappingIsSeamless) {
    const Int2 size(17, 13);
    const auto run_from = [&](Int2 origin) {
        Sandbox box(plane_config(size.x, size.y));
        std::vector<std::string> commands{fmt::format(
            "{{do = 'hex.spell', at = [{}, {}], radius = 3, push = -9, swirl = 4, duration = 2}}", origin.x, origin.y)};
        for (int index = 0; index < 25; ++index) {
            commands.push_back(fmt::format("{{do = 'hex.place', type = '{}', at = [{}, {}], velocity = [{}, {}]}}",
                                           index % 3 == 0 ? "ice" : "water", origin.x + index % 5 * 2 - 4,
                                           origin.y + index / 5 * 2 - 4, index % 7 - 3, index % 4 - 2));
        }
        box.build(commands);
        box.run(400);
        std::vector<Object> all = objects_of(box);
        for (Object& object : all) object.at.cell = wrapped(object.at.cell - origin, size);
        return all;
    };
    const std::vector<Object> middle = run_from(Int2(8, 6));
    for (const Int2 origin : {Int2(0, 0), Int2(16, 3), Int2(5, 12)}) {
        EXPECT_TRUE(std::ranges::equal(run_from(origin), middle, same_bytes<Object>));
    }
}

TEST(HexSpells, AForceActsAfterItsDelayInProportionToMass) {
    Sandbox box(plane_config(24, 24, "hex.cell = 2"));
    box.build(
        {place("bead", 0, 3, 0, 0, 2), place("bead", 0, -3, 0, 0, 4), place("kite", 0, 0),
         "{do = 'hex.spell', at = [0, 0], radius = 16, thrust = 8, delay = 0.5, duration = 1, layer = 'object'}"});
    box.run(30);
    EXPECT_EQ(box.measure("{of = 'hex.speed'}"), 0);
    box.run(60);
    EXPECT_EQ(box.measure("{of = 'hex.spells'}"), 0);
    EXPECT_NEAR(box.measure("{of = 'hex.speed'}"), 4, 0.06);
    EXPECT_NEAR(box.measure("{of = 'hex.momentum_x'}"), 16, 0.24);
    EXPECT_EQ(box.measure("{of = 'hex.speed', type = 'kite'}"), 0);
}

TEST(HexSpells, EachShapeMovesWhatItCovers) {
    const auto moved_by = [](std::string_view keys) {
        Sandbox box(plane_config(24, 24));
        box.build({place("bead", 0, 2), place("bead", 0, 5), place("bead", 3, 4), place("bead", 0, -5),
                   place("bead", 0, 7),
                   fmt::format("{{do = 'hex.spell', at = [0, 0], radius = 6, heading = 90, {}}}", keys)});
        box.run(1);
        std::string ways;
        for (const Object& object : objects_of(box)) {
            const Int2 way = object.velocity;
            if (std::abs(way.x) > std::abs(way.y)) {
                ways += way.x > 0 ? 'E' : 'W';
            } else {
                ways += "S.N"[1 + std::clamp(way.y, -1, 1)];
            }
        }
        return ways;
    };
    EXPECT_EQ(moved_by("push = 10"), "NNNS.");
    EXPECT_EQ(moved_by("swirl = 10"), "WWWE.");
    EXPECT_EQ(moved_by("shape = 'ring', push = -10"), ".SSN.");
    EXPECT_EQ(moved_by("shape = 'beam', thrust = 10"), "NN...");
    EXPECT_EQ(moved_by("shape = 'cone', thrust = 10"), "NNN..");
}

}  // namespace
}  // namespace retick::hex
