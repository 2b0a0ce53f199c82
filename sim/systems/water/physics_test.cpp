#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/reservoirs.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

constexpr double voxel_m = 0.05;
constexpr double gravity = 9.81;
constexpr const char* undamped = "water.damping = 0";

/// Gives each column of a flat world a depth in metres.
void shape(Sandbox& box, const std::function<double(int x, int y)>& depth_m) {
    box.build();
    set_volumes(box,
                [&](int x, int y) { return static_cast<int>(std::lround(depth_m(x, y) / voxel_m * voxel_units)); });
}

double level_m(const Sandbox& box, int x, int y = 0) {
    return Pools(box.view()).top(x, y).surface * voxel_m / voxel_units;
}

/// Half a cosine along a basin, at the centre of a column.
double slosh(int x, int length) {
    return std::cos(std::numbers::pi * (x + 0.5) / length);
}

TEST(WaterPhysics, ABasinSloshesWithMeriansPeriod) {
    Sandbox box(water_config({40, 2, 8}, undamped));
    shape(box, [](int x, int) { return 0.1 + 0.005 * slosh(x, 40); });
    std::vector<double> falls_s;
    for (double before = 1; falls_s.size() < 4 && box.tick() < 1200;) {
        box.run(1);
        const double tilt = level_m(box, 0) - level_m(box, 39);
        if (before > 0 && tilt <= 0) falls_s.push_back((static_cast<double>(box.tick()) + tilt / (before - tilt)) / 60);
        before = tilt;
    }
    ASSERT_EQ(falls_s.size(), 4U);
    const double period_s = (falls_s[3] - falls_s[0]) / 3;
    const double expected_s = 2 * 2 / std::sqrt(gravity * 0.1);
    RecordProperty("period_s", std::to_string(period_s));
    EXPECT_NEAR(period_s, expected_s, 0.03 * expected_s);
}

TEST(WaterPhysics, ALargeBasinSloshesAsOftenAsASmallOne) {
    // Both are 160 voxels long and 10 deep, and the default damping leaves each 40 to 55 % of its swing after a period.
    for (const double side_m : {0.05, 0.25}) {
        Sandbox box(water_config({160, 1, 16}, "world.voxel = " + std::to_string(side_m)));
        shape(box, [](int x, int) { return (10 + 0.25 * slosh(x, 160)) * voxel_m; });
        box.run(std::lround(60 * 2 * 160 * side_m / std::sqrt(gravity * 10 * side_m)));
        EXPECT_NEAR((level(box, 0, 0) - level(box, 159, 0)) / 0.5, 0.475, 0.075) << side_m;
    }
}

TEST(WaterPhysics, ADrownedHolePassesWhatTorricelliSays) {
    for (const int side : {1, 2, 4}) {
        Sandbox box(water_config({41, 20, 44}));
        box.build(
            {fill({{20, 0, 0}, {20, 19, 43}}), pour({{0, 0, 0}, {19, 19, 39}}), pour({{21, 0, 0}, {40, 19, 11}})});
        box.input({fill({{20, 9, 4}, {20, 8 + side, 3 + side}}, "air")});
        // Both tanks are of a square metre, so their mean level stays at 1.3 m.
        const auto head_m = [&] {
            return 2 * (box.measure("{of = 'water.volume', box = [[0, 0, 0], [19, 19, 43]]}") - 1.3);
        };
        box.run(60);
        const double first = head_m();
        box.run(60);
        const double coefficient =
            (std::sqrt(first) - std::sqrt(head_m())) / (std::pow(side * voxel_m, 2) * std::sqrt(2 * gravity));
        EXPECT_GT(coefficient, 0.55) << side;
        EXPECT_LT(coefficient, 1) << side;
    }
}

TEST(WaterPhysics, ADamBreaksAsStokerSays) {
    constexpr int dam = 100;
    Sandbox box(water_config({2 * dam, 2, 8}, undamped));
    shape(box, [](int x, int) { return x < dam ? 0.1 : 0.09; });
    box.run(120);
    double depth_m = 0;
    for (int x = dam - 20; x < dam + 20; ++x) depth_m += level_m(box, x) / 40;
    const double half_m = (0.09493 + 0.09) / 2;
    int x = 2 * dam - 1;
    while (level_m(box, x) < half_m) --x;
    const double front = x + 0.5 + (level_m(box, x) - half_m) / (level_m(box, x) - level_m(box, x + 1));
    const double speed = (front - dam) * voxel_m / 2;
    RecordProperty("depth_m", std::to_string(depth_m));
    RecordProperty("speed", std::to_string(speed));
    EXPECT_NEAR(depth_m, 0.09493, 0.001);
    EXPECT_NEAR(speed, 0.978, 0.05 * 0.978);
}

TEST(WaterPhysics, APondRunsSixMetresDownAChannelInSixSeconds) {
    Sandbox box(water_config({200, 60, 12}));
    box.build({fill({{60, 0, 0}, {199, 26, 11}}), fill({{60, 33, 0}, {199, 59, 11}}), pour({{0, 0, 0}, {59, 59, 5}})});
    while (level_m(box, 60 + 120, 30) < 0.001 && box.tick() <= 360) box.run(1);
    RecordProperty("ticks", std::to_string(box.tick()));
    EXPECT_LE(box.tick(), 360);
    EXPECT_GT(box.tick(), 6 / (2 * std::sqrt(gravity * 0.3)) * 60) << "no front outruns Ritter's";
}

TEST(WaterPhysics, ConnectedVesselsLevelOut) {
    Sandbox box(water_config({24, 4, 24}));
    box.build({fill({{4, 0, 2}, {19, 3, 23}}), pour({{0, 0, 0}, {23, 3, 3}}), pour({{0, 0, 4}, {3, 3, 15}})});
    box.run(1200);
    RecordProperty("levels", std::to_string(level(box, 1, 1)) + " " + std::to_string(level(box, 22, 1)));
    EXPECT_NEAR(level(box, 1, 1), 10, 0.3);
    EXPECT_NEAR(level(box, 22, 1), 10, 0.3);
    EXPECT_TRUE(falls_asleep(box, 3600));
    EXPECT_NEAR(level(box, 1, 1), 10, 0.003);
    EXPECT_NEAR(level(box, 22, 1), 10, 0.003);
}

TEST(WaterPhysics, WaterFillsADryTunnelAndRisesBeyondIt) {
    Sandbox box(water_config({24, 4, 32}));
    box.build({fill({{4, 0, 2}, {19, 3, 31}}), pour({{0, 0, 0}, {3, 3, 27}})});
    EXPECT_TRUE(falls_asleep(box, 7200));
    EXPECT_NEAR(level(box, 1, 1), 10, 0.3);
    EXPECT_NEAR(level(box, 22, 1), 10, 0.3);
}

TEST(WaterPhysics, ADisturbedPondFallsAsleepLevel) {
    Sandbox box(water_config({60, 60, 16}));
    box.build({pour({{0, 0, 0}, {59, 59, 5}}), pour({{8, 14, 6}, {19, 25, 9}})});
    EXPECT_TRUE(falls_asleep(box, 120 * 60));
    double low_m = 1;
    double high_m = 0;
    Box::of_size({60, 60, 1}).for_each([&](Int3 at) {
        low_m = std::min(low_m, level_m(box, at.x, at.y));
        high_m = std::max(high_m, level_m(box, at.x, at.y));
    });
    RecordProperty("rest", std::to_string(box.tick()) + " " + std::to_string(high_m - low_m));
    EXPECT_LT(high_m - low_m, 0.001);
    const std::uint64_t hash = box.state_hash();
    box.run(10);
    EXPECT_EQ(box.state_hash(), hash);
}

/// Potential and kinetic energy, in voxels of water raised by a voxel. No span may hold less than nothing.
double cave_energy(const Sandbox& box, double side_m = voxel_m) {
    const View view = box.view();
    const Reservoirs reservoirs(view);
    constexpr double unit = voxel_units;
    const double pull = gravity / 3600 / side_m;
    double sum = 0;
    reservoirs.for_each(view.world().bounds(), [&](Int3 at, const Reservoir& near) {
        EXPECT_GE(near.held, 0);
        sum += near.held / unit * (near.span.floor + near.held / unit / 2);
        for (const Int3 next : {at + Int3{1, 0, 0}, at + Int3{0, 1, 0}}) {
            reservoirs.for_each({next, next}, [&](Int3 other, const Reservoir& far) {
                if (std::max(near.span.floor, far.span.floor) >= std::min(near.span.ceiling, far.span.ceiling)) return;
                const auto of_face = [&](const auto& east, const auto& north) {
                    return view.read(next.x > at.x ? east : north).at(at.x, at.y, at.z + other.z);
                };
                // The flow is the speed times the depth that moves.
                const double speed = std::ldexp(of_face(velocity_x, velocity_y), -velocity_bits);
                sum += std::abs(of_face(flow_x, flow_y) / unit * speed) / 2 / pull;
            });
        }
    });
    for_each_drop(view, view.world().bounds(), [&](const Drop& drop) {
        const double speed = length(drop.velocity).raw / unit;
        sum += drop.amount / unit * ((drop.position.z.raw + drop.amount / 2.0) / unit + speed * speed / 2 / pull);
    });
    return sum;
}

TEST(WaterPhysics, RandomCavesLoseNoWaterGainNoEnergyAndFallAsleep) {
    for (int seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        const Int3 size{30, 20, 24};
        Sandbox box(water_config(size));
        // Solids that are put into water do work on it, so here they all come first.
        std::vector<std::string> commands = random_caves(Random(seed, "caves"), size);
        std::ranges::stable_partition(commands,
                                      [](const std::string& command) { return command.starts_with("{do = 'fill'"); });
        box.build(commands);
        double least = cave_energy(box);
        while (!falls_asleep(box, 20)) {
            ASSERT_LT(box.tick(), 180 * 60);
            ASSERT_EQ(imbalance(box), 0);
            const double now = cave_energy(box);
            ASSERT_LE(now, least * 1.002) << "tick " << box.tick();
            least = std::min(least, now);
        }
        RecordProperty("ticks" + std::to_string(seed), std::to_string(box.tick()));
    }
}

TEST(WaterPhysics, TallBlocksThatCollapseInCavesGainNoEnergy) {
    // Water in free fall weighs nothing, and the full caves beside it must not lift it for nothing.
    for (int seed = 0; seed < 18; ++seed) {
        const double side_m = std::array{0.02, 0.05, 0.25}[seed % 3];
        const Random random(seed, "prop");
        const Int3 size{random.at(0, 0).between(8, 44), random.at(0, 1).between(6, 36), random.at(0, 2).between(8, 30)};
        Sandbox box(water_config(size, "world.voxel = " + std::to_string(side_m)));
        std::vector<std::string> commands = random_caves(random, size);
        std::ranges::stable_partition(commands,
                                      [](const std::string& command) { return command.starts_with("{do = 'fill'"); });
        box.build(commands);
        // Where pours overlap, the water of one has yet to come up through the other's.
        box.run(1);
        const double first = cave_energy(box, side_m);
        for (int look = 0; look < 12; ++look) {
            box.run(side_m > 0.1 ? 6 : 3);
            ASSERT_LE(cave_energy(box, side_m), first * 1.005) << "seed " << seed << ", tick " << box.tick();
        }
    }
}

TEST(WaterPhysics, CavesThatSolidsHavePressedFallAsleep) {
    for (int seed = 0; seed < 4; ++seed) {
        const Int3 size{30, 20, 24};
        Sandbox box(water_config(size));
        box.build(random_caves(Random(seed, "caves"), size));
        EXPECT_TRUE(falls_asleep(box, 300 * 60)) << "seed " << seed;
        RecordProperty("ticks" + std::to_string(seed), std::to_string(box.tick()));
    }
}

TEST(WaterPhysics, AStillLakeOfAnyDepthSleepsFromTheStart) {
    Sandbox box(water_config({40, 40, 400}));
    box.build({fill({{5, 5, 3}, {35, 9, 4}}), fill({{20, 0, 0}, {39, 39, 1}}), pour({{0, 0, 0}, {39, 39, 389}})});
    box.run(3);
    EXPECT_EQ(box.counter("water.tiles_awake"), 0);
}

TEST(WaterPhysics, AStrongBoreRunsAsStokerSays) {
    // From 50 cm into 10 cm: a plateau of 25.39 cm behind a front at 2.099 m/s. Only a rule that conserves momentum
    // gives these.
    Sandbox box(water_config({240, 1, 16}, undamped));
    shape(box, [](int x, int) { return x < 120 ? 0.5 : 0.1; });
    box.run(120);
    int front = 239;
    while (level_m(box, front) < 0.177) --front;
    EXPECT_NEAR(level_m(box, 170), 0.2539, 0.005);
    EXPECT_NEAR((front + 1 - 120) * voxel_m / 2, 2.099, 0.06);
}

TEST(WaterPhysics, AnEddyTurnsBehindAPier) {
    Sandbox box(water_config({200, 32, 16}));
    box.build({fill({{90, 12, 0}, {93, 19, 15}}), pour({{0, 0, 0}, {199, 31, 2}}), pour({{0, 0, 3}, {79, 31, 5}})});
    box.run(180);
    const Currents currents(box.view());
    EXPECT_GT(currents.velocity({97, 4, 0}).x.raw, 0);
    EXPECT_LT(currents.velocity({97, 15, 0}).x.raw, 0);
}

TEST(WaterPhysics, ASeparatePondTakesOnlyItsOwnSubsteps) {
    const auto substeps_with = [](bool deep, bool shallow) {
        Sandbox box(water_config({8 * tile_side, 4, 64}));
        box.build({fill({{16, 0, 0}, {239, 3, 63}}), pour({{0, 0, 0}, {15, 3, 58}}),
                   pour({{0, 0, 59}, {deep ? 7 : 15, 3, 59}}), pour({{shallow ? 248 : 240, 0, 0}, {255, 3, 0}})});
        box.run(1);
        return box.counter("water.tile_substeps");
    };
    EXPECT_EQ(substeps_with(false, true), 1);
    EXPECT_EQ(substeps_with(true, false), 4);
    EXPECT_EQ(substeps_with(true, true), 1 + 4);
}

TEST(WaterPhysics, AMirroredSceneStaysMirrored) {
    constexpr int side = 45;
    const auto mirrors = [](Int3 at) {
        return std::array{Int3{side - 1 - at.x, at.y, at.z}, Int3{at.x, side - 1 - at.y, at.z}, Int3{at.y, at.x, at.z}};
    };
    Sandbox box(water_config({side, side, 20}));
    box.build({fill({{8, 8, 2}, {36, 36, 3}}), fill({{4, 20, 0}, {40, 24, 1}}), fill({{20, 4, 0}, {24, 40, 1}}),
               pour({{12, 12, 4}, {32, 32, 19}})});
    box.run(600);
    const auto volumes = box.view().read(volume);
    int unequal = 0;
    Box::of_size({side, side, 2}).for_each([&](Int3 at) {
        for (const Int3 other : mirrors(at)) {
            unequal += volumes.at(at.x, at.y, at.z) != volumes.at(other.x, other.y, other.z) ? 1 : 0;
        }
    });
    EXPECT_EQ(unequal, 0);
    EXPECT_GT(volumes.at(10, 10, 0), voxel_units) << "water has run in under the roof";
}

/// Potential energy above that of the level pond, and kinetic energy, of a flat basin; in arbitrary units.
double energy(const Sandbox& box, double mean_depth) {
    const View view = box.view();
    const auto volumes = view.read(volume);
    const std::array flows{view.read(flow_x), view.read(flow_y)};
    const double weight = gravity / 3600 / voxel_m * mean_depth / voxel_units;
    double sum = 0;
    Box::of_size({view.world().size.x, view.world().size.y, 1}).for_each([&](Int3 at) {
        sum += std::pow(volumes.at(at.x, at.y) - mean_depth, 2);
        for (const auto& flow : flows) sum += std::pow(flow.at(at.x, at.y), 2) / weight;
    });
    return sum;
}

TEST(WaterPhysics, AnHourOfUndampedSloshingGainsNoEnergy) {
    Sandbox box(water_config({24, 6, 8}, undamped));
    shape(box, [](int x, int y) { return 0.15 + 0.04 * slosh(x, 24) + 0.02 * slosh(y, 6); });
    const double first = energy(box, 3 * voxel_units);
    for (int minute = 1; minute <= 60; ++minute) {
        box.run(3600);
        ASSERT_LE(energy(box, 3 * voxel_units), first) << "minute " << minute;
    }
    RecordProperty("share", std::to_string(energy(box, 3 * voxel_units) / first));
    EXPECT_EQ(box.measure("{of = 'water.volume'}"), 24 * 6 * 3 * 125 / 1e6);
}

TEST(WaterPhysics, DeepWaterStaysStable) {
    Sandbox box(water_config({20, 20, 256}, "water.smoothing = 0.25"));
    box.build({pour({{0, 0, 0}, {19, 19, 199}}), pour({{3, 3, 200}, {6, 6, 224}})});
    EXPECT_TRUE(falls_asleep(box, 7200));
    EXPECT_NEAR(level(box, 15, 15), 201, 0.01);
}

}  // namespace
}  // namespace retick::water
