#include "sim/systems/water/water.hpp"

#include <gmock/gmock.h>

#include "sim/systems/terrain/terrain.hpp"
#include "sim/systems/water/events.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Int3 shaft{1, 1, 16};

/// The voxels of a one-column world from `low` to `high`.
Box heights(int low, int high) {
    return {{0, 0, low}, {0, 0, high}};
}

/// What each span of the first column holds, in voxels.
std::vector<double> held(const Sandbox& box) {
    std::vector<double> volumes;
    for (int layer = 0; box.view().read(ceiling).at(0, 0, layer) != 0; ++layer) {
        volumes.push_back(static_cast<double>(box.view().read(volume).at(0, 0, layer)) / voxel_units);
    }
    return volumes;
}

/// Once all that falls has landed.
std::vector<double> held_after(const std::vector<std::string>& commands) {
    Sandbox box(water_config(shaft));
    box.build(commands);
    EXPECT_TRUE(falls_asleep(box, 60));
    EXPECT_EQ(imbalance(box), 0);
    return held(box);
}

TEST(Water, PourFillsOnlyFreeSpaceAndFalls) {
    EXPECT_THAT(held_after({fill(heights(3, 4)), pour(heights(1, 7))}), ElementsAre(2, 3));
    EXPECT_THAT(held_after({pour(heights(0, 3)), pour(heights(2, 5))}), ElementsAre(6));
    EXPECT_THAT(held_after({pour(heights(10, 11))}), ElementsAre(2));
}

TEST(Water, PourStopsAtItsLevelOrTheTopOfItsBox) {
    EXPECT_THAT(held_after({"{do = 'pour', box = [[0, 0, 0], [0, 0, 7]], level = 2.25}"}), ElementsAre(2.25));
    EXPECT_THAT(held_after({"{do = 'pour', box = [[0, 0, 0], [0, 0, 7]], level = 12}"}), ElementsAre(8));
    EXPECT_THAT(held_after({"{do = 'pour', box = [[0, 0, 4], [0, 0, 7]], level = 2}"}), ElementsAre(0));
}

TEST(Water, DrainRemovesWhatIsInItsBox) {
    EXPECT_THAT(held_after({fill(heights(3, 4)), pour(heights(0, 9)), drain(heights(2, 6))}), ElementsAre(2, 3));
    EXPECT_THAT(held_after({pour(heights(0, 3)), fill(heights(0, 15)), drain(heights(0, 15))}), ElementsAre(0));
}

TEST(Water, ASolidLiftsTheWaterItDisplaces) {
    EXPECT_THAT(held_after({pour(heights(0, 5)), fill(heights(0, 1))}), ElementsAre(6));
    EXPECT_THAT(held_after({pour(heights(0, 5)), fill(heights(2, 3))}), ElementsAre(2, 4));
    EXPECT_THAT(held_after({pour(heights(0, 5)), fill(heights(0, 2)), fill(heights(8, 8))}), ElementsAre(5, 1));
}

TEST(Water, ASolidInACavePressesItsWaterAndOnlyAFilledCaveLosesIt) {
    const std::string roof = fill(heights(4, 7));
    EXPECT_THAT(held_after({roof, pour(heights(0, 3)), fill(heights(0, 1))}), ElementsAre(4, 0));
    EXPECT_THAT(held_after({roof, pour(heights(0, 3)), fill(heights(0, 3))}), ElementsAre(4));
}

TEST(Water, AFilledColumnCarriesItsWaterOnTopUntilItRunsOff) {
    Sandbox box(water_config({5, 1, 16}));
    box.build({pour({{0, 0, 0}, {4, 0, 3}}), fill(heights(0, 15))});
    EXPECT_EQ(level(box, 0, 0), 20);
    EXPECT_EQ(box.measure("{of = 'water.volume', box = [[0, 0, 0], [4, 0, 15]]}"), 0.0025);
    EXPECT_TRUE(falls_asleep(box, 3600));
    EXPECT_NEAR(level(box, 3, 0), 5, 0.01);
    EXPECT_EQ(imbalance(box), 0);
}

TEST(Water, WaterFallsWhenItsFloorIsRemoved) {
    EXPECT_THAT(held_after({fill(heights(3, 4)), pour(heights(2, 7)), fill(heights(3, 4), "air")}), ElementsAre(4));
}

TEST(Water, AColumnKeepsEveryCavity) {
    for (const int height : {600, 601}) {
        Sandbox box(water_config({1, 1, height}));
        std::vector<std::string> commands;
        for (int z = 1; z < height; z += 2) commands.push_back(fill(heights(z, z)));
        commands.push_back(pour(heights(0, height - 1)));
        EXPECT_THAT(box.build(commands), IsEmpty());
        std::vector<double> expected(301, 1);
        expected.back() = height % 2;
        EXPECT_EQ(held(box), expected);
    }
}

TEST(Water, WaterInTheAirIsCountedAndCanBeDrainedAndIsNotPouredTwice) {
    Sandbox box(water_config(shaft, "world.voxel = 1"));
    box.build({pour(heights(8, 13)), pour(heights(8, 13)), drain(heights(10, 11)), pour(heights(0, 0))});
    EXPECT_EQ(box.measure("{of = 'water.volume'}"), 5);
    EXPECT_EQ(box.measure("{of = 'water.falling'}"), 4);
    EXPECT_EQ(box.measure("{of = 'water.volume', box = [[0, 0, 9], [0, 0, 12]]}"), 2);
    EXPECT_TRUE(falls_asleep(box, 120));
    EXPECT_THAT(held(box), ElementsAre(5));
    EXPECT_EQ(imbalance(box), 0);
}

TEST(Water, WaterSinksWithABedThatIsDugButFallsIntoACave) {
    const auto falling_after = [](const std::string& ground) {
        Sandbox box(water_config(shaft, "world.voxel = 1"));
        box.build({ground, pour(heights(5, 12)), fill(heights(0, 4), "air")});
        return box.measure("{of = 'water.falling'}");
    };
    EXPECT_EQ(falling_after(fill(heights(0, 4))), 0);
    EXPECT_EQ(falling_after(fill(heights(4, 4))), 8);
}

TEST(Water, ASpringGivesItsRateUntilItIsClosed) {
    for (const int z : {0, 12}) {
        const auto spring = [&](const char* rate) {
            return "{do = 'spring', at = [3, 3, " + std::to_string(z) + "], rate = " + rate + "}";
        };
        Sandbox box(water_config({8, 8, 16}));
        box.build({spring("0.5"), spring("0.004")});
        box.run(120);
        EXPECT_NEAR(box.measure("{of = 'water.volume'}"), 0.008, 1e-7);
        EXPECT_EQ(box.measure("{of = 'water.falling'}") > 0, z > 0);
        EXPECT_THAT(box.input({spring("0")}), IsEmpty());
        EXPECT_TRUE(falls_asleep(box, 3600));
        EXPECT_NEAR(box.measure("{of = 'water.volume'}"), 0.008, 1e-7);
        EXPECT_EQ(imbalance(box), 0);
        EXPECT_EQ(box.input({spring("0")}).size(), 1U) << "there is none to close";
    }
}

TEST(Water, ASpringInAFloodedCavePressesItsWaterOutOrElseStops) {
    for (const bool is_sealed : {false, true}) {
        Sandbox box(water_config({12, 2, 32}));
        box.build({fill({{0, 0, 2}, {is_sealed ? 11 : 7, 1, 31}}), pour({{0, 0, 0}, {11, 1, 1}}),
                   "{do = 'spring', at = [0, 0, 0], rate = 0.001}"});
        box.run(600);
        EXPECT_NEAR(box.measure("{of = 'water.volume'}"), is_sealed ? 0.006 : 0.016, is_sealed ? 0.001 : 1e-6);
        EXPECT_NEAR(level(box, 10, 0), is_sealed ? 2 : 12, 0.5);
        EXPECT_EQ(falls_asleep(box, 1), is_sealed);
    }
}

TEST(Water, ASpringOfAnyRateFillsASealedCaveAndNoMore) {
    for (const std::string rate : {"0.002", "0.02", "0.5"}) {
        Sandbox box(water_config({12, 2, 32}));
        box.build({fill({{0, 0, 2}, {11, 1, 31}}), "{do = 'spring', at = [0, 0, 0], rate = " + rate + "}"});
        box.run(600);
        EXPECT_NEAR(box.measure("{of = 'water.volume'}"), 0.006, 0.0001) << rate;
    }
}

TEST(Water, WhatNoSpanCanHoldIsBookedAndReported) {
    Sandbox box(water_config({1, 1, 1024}));
    box.build({fill(heights(1023, 1023))});
    std::vector<Notice> notices;
    for (int round = 0; round < 9; ++round) {
        EXPECT_THAT(notices, IsEmpty());
        box.input({fill(heights(0, 1022), "air"), pour(heights(0, 1022))});
        notices = box.input({fill(heights(0, 1022))});
    }
    ASSERT_EQ(notices.size(), 1U);
    EXPECT_THAT(notices[0].message, HasSubstr("1015 voxels of water were spilled"));
    EXPECT_THAT(held(box), ElementsAre(8192));
    EXPECT_EQ(imbalance(box), 0);
}

TEST(Water, ProbesAndPoolsReadTheHighestWater) {
    Sandbox box(water_config({2, 1, 16}, "world.voxel = 0.5"));
    box.build({fill(heights(3, 4)), fill(heights(12, 12)), "{do = 'pour', box = [[0, 0, 0], [0, 0, 9]], level = 7.5}"});
    EXPECT_EQ(level(box, 0, 0), 7.5);
    EXPECT_EQ(level(box, 1, 0), 0);
    EXPECT_EQ(box.measure("{of = 'water.depth', at = [0, 0]}"), 2.5);
    EXPECT_EQ(box.measure("{of = 'water.volume'}"), 5.5 / 8);
    EXPECT_EQ(box.measure("{of = 'water.volume', box = [[0, 0, 2], [1, 0, 5]]}"), 2.0 / 8);
    const Pools pools(box.view());
    EXPECT_EQ(pools.depth_in({0, 0, 2}), voxel_units);
    EXPECT_EQ(pools.depth_in({0, 0, 3}), 0);
    EXPECT_EQ(pools.depth_in({0, 0, 7}), voxel_units / 2);
    EXPECT_EQ(pools.depth_in({-1, 0, 0}), 0);
}

TEST(Water, TheCurrentBehindABoreIsStokers) {
    Sandbox box(water_config({2, 200, 8}, "water.damping = 0"));
    box.build({"{do = 'pour', box = [[0, 0, 0], [1, 199, 7]], level = 1.8}", pour({{0, 100, 0}, {1, 199, 1}})});
    box.run(120);
    // 2 (sqrt(g 0.1) - sqrt(g 0.09493)), southwards.
    EXPECT_NEAR(box.measure("{of = 'water.speed', at = [0, 100]}"), 0.0509, 0.005);
    const Vec3 velocity = Currents(box.view()).velocity({0, 100, 0});
    EXPECT_EQ(velocity.x.raw, 0);
    EXPECT_LT(velocity.y.raw, 0);
}

TEST(Water, AFaultInAVolumeShowsInTheLedgerForGood) {
    for (const int x : {0, 4, 7}) {  // wet, solid and dry
        Sandbox box(water_config({8, 1, 8}));
        box.build({fill({{4, 0, 0}, {4, 0, 7}}), pour({{0, 0, 0}, {3, 0, 3}})});
        ASSERT_TRUE(box.plant_fault("water.volume", {x, 0}));
        box.run(30);
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), x == 0 ? -1 : 1);
    }
}

TEST(Water, AFaultInTheTerrainWakesSleepingWater) {
    Sandbox box(water_config({65, 1, 8}));
    box.build({fill({{32, 0, 0}, {32, 0, 7}}), pour({{0, 0, 0}, {31, 0, 3}})});
    ASSERT_TRUE(falls_asleep(box, 1));
    ASSERT_TRUE(box.plant_fault("terrain.material", {32, 0, 0}));
    box.run(600);
    EXPECT_GT(level(box, 34, 0), 0);
    EXPECT_EQ(imbalance(box), 0);
}

TEST(Water, WithWaterOffEveryColumnIsDry) {
    const Sandbox box("systems = []\nworld.size = [4, 4, 4]");
    EXPECT_EQ(Pools(box.view()).layers(), 0);
    EXPECT_EQ(Pools(box.view()).top(1, 1).surface, 0);
    EXPECT_EQ(Currents(box.view()).velocity({1, 1, 1}), Vec3{});
}

/// Hands water over from a counted field of its own, as rain and roots do.
struct Bucket final : System {
    static constexpr SystemInfo info{.name = "bucket", .phase = Phase::weather, .always_on = true};
    static constexpr Global<std::int64_t> content{"bucket.content"};

    explicit Bucket(Setup& setup) {
        setup.owns(content, "Water");
        setup.counts("water", [](const View& view) { return view.read(content); });
        setup.on<Receipt>([](Tick& tick, const Receipt& receipt) {
            if (receipt.sender != info.name) return;
            for (const Parcel& parcel : receipt.parcels) tick.write(content).set(tick.read(content) - parcel.amount);
        });
    }

    void step(Tick& tick) const override {
        tick.send(Transfer{info.name,
                           {{{0, 0, sky}, -9 * voxel_units},
                            {{0, 0, 1}, 5 * voxel_units},
                            {{0, 0, 4}, voxel_units / 2},
                            {{-1, 0, 0}, voxel_units}}});
    }
};

TEST(Water, TransfersMoveWhatFitsAndKeepTheLedger) {
    Sandbox box(water_config(shaft), {.threads = 1}, built_in_systems_and(system_type<Bucket>()));
    box.build({fill(heights(0, 4)), pour(heights(5, 10))});
    box.input({fill(heights(0, 2), "air")});
    EXPECT_THAT(held(box), ElementsAre(3, 0.5));
    EXPECT_EQ(box.view().read(Bucket::content), 5 * voxel_units / 2);
    EXPECT_EQ(imbalance(box), 0);
}

}  // namespace
}  // namespace retick::water
