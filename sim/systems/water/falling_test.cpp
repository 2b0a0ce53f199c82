// Water that is let go comes down no faster than it can fall, and water under a roof holds together.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "sim/space/media.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

/// In voxels of 5 cm.
double fallen_after(std::int64_t ticks) {
    return 9.81 / 3600 / 0.05 * static_cast<double>(ticks * ticks) / 2;
}

TEST(WaterFalling, ATallBlockSlumpsNoFasterThanItCouldFall) {
    const Box block{{20, 20, 0}, {25, 25, 29}};
    const Box walls{{19, 19, 0}, {26, 26, 31}};
    using Commands = std::vector<std::string>;
    const std::array<std::pair<Commands, Commands>, 3> ways{
        {{{}, {pour(block)}},
         {{fill(walls), fill(block, "air"), pour(block)}, {fill(walls, "air")}},
         {{pour({{0, 0, 0}, {45, 45, 3}})}, {pour(block)}}}};
    for (const auto& [before, release] : ways) {
        Sandbox box(water_config({46, 46, 32}));
        box.build(before);
        box.input(release);
        for (; box.tick() < 28; box.run(1)) {
            for (const int x : {20, 22})
                ASSERT_GE(level(box, x, x), 30 - fallen_after(box.tick()) - 0.01) << box.tick();
        }
        EXPECT_LT(level(box, 22, 22), 30 - fallen_after(28) / 2) << "it does come down";
        EXPECT_EQ(imbalance(box), 0);
    }
}

TEST(WaterFalling, ABlockThatLandsGoesOnFalling) {
    Sandbox box(water_config({46, 46, 48}));
    box.build({pour({{20, 20, 10}, {25, 25, 39}})});
    box.run(21);
    for (; box.tick() < 34; box.run(1))
        ASSERT_GE(level(box, 20, 20), 40 - fallen_after(box.tick()) - 0.01) << box.tick();
}

TEST(WaterFalling, APoolFallsFreelyAfterItsBed) {
    Sandbox box(water_config({6, 6, 24}));
    box.build({fill({{0, 0, 0}, {5, 5, 7}}), pour({{0, 0, 8}, {5, 5, 19}})});
    box.input({fill({{0, 0, 0}, {5, 5, 7}}, "air")});
    for (; box.tick() < 24; box.run(1))
        EXPECT_NEAR(level(box, 2, 2), std::max(12.0, 20 - fallen_after(box.tick())), 0.01) << box.tick();
    EXPECT_TRUE(falls_asleep(box, 2));
}

TEST(WaterFalling, TheMediaShowAStreamWithoutGaps) {
    // A voxel of water in every four ticks.
    Sandbox box(water_config({3, 3, 64}));
    box.build({"{do = 'spring', at = [1, 1, 60], rate = 0.001875}"});
    box.run(60);
    const space::Media media(box.view());
    for (int z = 10; z < 50; ++z) {
        const space::Medium here = media.at(Vec3::centre_of({1, 1, z}));
        const double speed = std::sqrt(2 * 9.81 / 3600 / 0.05 * (59.5 - z));
        EXPECT_NEAR(here.water_velocity.z.raw / 65536.0, -speed, 0.15) << z;
        EXPECT_NEAR(here.water_share.raw / 65536.0 * speed, 0.25, 0.04) << z;
        EXPECT_EQ(media.at(Vec3::centre_of({2, 1, z})).water_share, Fixed{});
    }
    EXPECT_TRUE(media.water().may_reach({{1, 1, 30}, {1, 1, 30}}));
}

TEST(WaterFalling, RittersFrontKeepsItsPace) {
    Sandbox box(water_config({720, 1, 16}));
    box.build({pour({{0, 0, 0}, {359, 0, 9}})});
    for (int seconds = 1; seconds <= 4; ++seconds) {
        box.run(60);
        int front = 719;
        while (level(box, front, 0) == 0) --front;
        EXPECT_GT((front + 1 - 360) * 0.05, 0.7 * 2 * std::sqrt(9.81 * 0.5) * seconds);
        EXPECT_NEAR(level(box, 360, 0), 40.0 / 9, 0.44);
    }
}

TEST(WaterFalling, ASiphonLevelsTwoTanksOverItsCrestUnlessAirGetsIn) {
    for (const bool has_hole : {false, true}) {
        Sandbox box(water_config({40, 3, 40}));
        box.build({fill({{0, 0, 0}, {19, 2, 9}}), fill({{18, 0, 10}, {19, 2, 24}}), fill({{14, 0, 12}, {15, 2, 39}}),
                   fill({{14, 0, 27}, {23, 2, 39}}), fill({{22, 0, 2}, {23, 2, 39}}), pour({{14, 0, 0}, {23, 2, 26}}),
                   pour({{0, 0, 10}, {13, 2, 23}}), pour({{24, 0, 0}, {39, 2, 7}})});
        if (has_hole) box.input({fill({{18, 0, 27}, {19, 2, 39}}, "air")});
        EXPECT_TRUE(falls_asleep(box, 9000));
        if (has_hole) {
            EXPECT_GT(level(box, 2, 1), 23);
        } else {
            EXPECT_NEAR(level(box, 2, 1), (24.0 * 14 + 8 * 16) / 30, 0.05);
            EXPECT_NEAR(level(box, 35, 1), level(box, 2, 1), 0.01);
        }
    }
}

TEST(WaterFalling, NarrowWellsWithFloodedNichesFallAsleep) {
    for (const double voxel : {0.05, 0.25, 1.0}) {
        for (const int width : {1, 3}) {
            for (const auto& [niche, depth] :
                 {std::pair(3, 12), std::pair(7, 15), std::pair(3, 19), std::pair(7, 19)}) {
                Sandbox box(water_config({2, width, 40}, fmt::format("world.voxel = {}", voxel)));
                box.build(
                    {fill({{1, 0, niche}, {1, width - 1, niche + 2}}), pour({{0, 0, 0}, {1, width - 1, depth - 1}})});
                box.input({pour({{0, 0, depth + 2}, {0, 0, depth + 2}})});
                EXPECT_TRUE(falls_asleep(box, 12000)) << fmt::format("{} {} {} {}", voxel, width, niche, depth);
            }
        }
    }
}

/// A long shelf 3 voxels deep, with a pit at its west end, and a step in its surface.
Sandbox make_shelf(int pit_depth, RunOptions options = {.threads = 1}) {
    Sandbox box(water_config({10 * tile_side, 2, 70}), std::move(options));
    box.build(
        {fill({{0, 0, 0}, {7, 1, 60 - pit_depth}}), fill({{8, 0, 0}, {319, 1, 60}}), pour({{0, 0, 0}, {319, 1, 63}})});
    const Grid2<std::int32_t>::Writer volumes(*box.state().find(volume));
    Box::of_size({320, 2, 1}).for_each([&](Int3 at) {
        volumes.set(at.x, at.y, volumes.at(at.x, at.y) + static_cast<int>(6000 * std::cos(at.x / 8.0)));
    });
    return box;
}

TEST(WaterSubsteps, OnlyTheTilesAtADeepPlaceTakeThem) {
    Sandbox box = make_shelf(60);
    box.run(1);
    // The pit's tile and the next take four, and the other eight one.
    EXPECT_EQ(box.counter("water.tile_substeps"), 2 * 4 + 8);
}

TEST(WaterSubsteps, AWaveCrossesTheirBorderUnmarked) {
    Sandbox mixed = make_shelf(60);
    Sandbox plain = make_shelf(60, {.threads = 1, .sleep = false, .simd = false});
    Sandbox even = make_shelf(0);
    const std::int64_t unbooked = imbalance(mixed);
    // Until what the pit sends back comes near.
    for (Sandbox* box : {&mixed, &plain, &even}) box->run(80);
    for (int x = 50; x < 320; ++x) EXPECT_NEAR(level(mixed, x, 0), level(even, x, 0), 0.005) << x;
    EXPECT_EQ(mixed.state_hash(), plain.state_hash());
    EXPECT_TRUE(falls_asleep(mixed, 12000));
    EXPECT_EQ(imbalance(mixed), unbooked);
}

}  // namespace
}  // namespace retick::water
