#include "sim/systems/water/water.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/testing/sandbox.hpp"

namespace retick::sky {
namespace {

constexpr const char* stone_bed = "{do = 'fill', box = [[0, 0, 0], [15, 3, 1]], material = 'stone'}";

/// What some draws take from each column of a strip of 16 by 4, as [x][y].
std::array<std::array<std::int32_t, 4>, 16> takings_of(const Sandbox& box, const std::vector<water::Draw>& draws) {
    std::array<std::array<std::int32_t, 4>, 16> taken{};
    for (const auto& [at, amount] : spread_over_ponds(box.view(), draws)) taken.at(at.x).at(at.y) -= amount;
    return taken;
}

TEST(SkyPonds, ADrawIsSpreadOverItsOwnPondAndTheHighestSpansPayTheOddUnits) {
    Sandbox box("systems = ['water']\nworld.size = [16, 4, 8]");
    box.build({stone_bed, "{do = 'fill', box = [[8, 0, 2], [8, 3, 7]], material = 'stone'}",
               "{do = 'pour', box = [[0, 0, 2], [15, 3, 3]]}",
               "{do = 'pour', box = [[5, 2, 4], [5, 2, 4]], level = 4.0001}"});
    const auto taken = takings_of(box, {{{0, 0, 0}, 300}, {{1, 3, 0}, 21}});
    Box::of_size({16, 4, 1}).for_each([&](Int3 at) {
        EXPECT_EQ(taken[at.x][at.y], (at.x < 8 ? 10 : 0) + (at == Int3{5, 2, 0} ? 1 : 0)) << at.x << ", " << at.y;
    });
}

TEST(SkyPonds, ShallowsGiveWhatTheyHaveAndDryGroundNothing) {
    Sandbox box("systems = ['water']\nworld.size = [16, 4, 8]");
    box.build({stone_bed, "{do = 'fill', box = [[4, 0, 2], [15, 3, 2]], material = 'stone'}",
               "{do = 'fill', box = [[8, 0, 3], [15, 3, 3]], material = 'stone'}",
               "{do = 'pour', box = [[0, 0, 2], [15, 3, 3]], level = 3.015625}"});
    const auto taken = takings_of(box, {{{0, 0, 0}, 16 * 3000}, {{6, 0, 0}, 1024}});
    for (int x = 0; x < 16; ++x) EXPECT_EQ(taken[x][1], x < 4 ? 3000 - 1024 + 64 : x < 8 ? 1024 : 0) << x;
}

TEST(SkyPonds, AStreamBearsItsOwnLosses) {
    Sandbox box("systems = ['water']\nworld.size = [16, 4, 8]");
    box.build({stone_bed, "{do = 'pour', box = [[0, 0, 2], [3, 3, 5]]}"});
    box.run(15);
    ASSERT_GT(box.measure("{of = 'water.speed', at = [6, 1]}"), 0.5);
    const auto taken = takings_of(box, {{{6, 1, 0}, 400}});
    EXPECT_THAT(taken[6], testing::Each(100));
}

TEST(SkyPonds, ASealedCaveBearsItsOwnLosses) {
    Sandbox box("systems = ['water']\nworld.size = [16, 4, 8]");
    box.build({stone_bed, "{do = 'fill', box = [[0, 0, 4], [15, 3, 4]], material = 'stone'}",
               "{do = 'pour', box = [[0, 0, 2], [15, 3, 3]]}"});
    box.input({"{do = 'fill', box = [[0, 0, 3], [15, 3, 3]], material = 'stone'}"});
    EXPECT_THAT(takings_of(box, {{{6, 1, 0}, 400}})[6], testing::ElementsAre(0, 400, 0, 0));
}

TEST(SkyPonds, TheLedgerBalancesWhenTheBedChangesOnTheTickOfADraw) {
    Sandbox box(
        "systems = ['water', 'sky', 'plants']\nworld.size = [16, 4, 8]\n"
        "sky = {hour = 12, evaporation = 8}\nplants.moisture = 0");
    box.build({"{do = 'fill', box = [[0, 0, 0], [15, 3, 1]], material = 'sand'}"});
    box.input({"{do = 'pour', box = [[0, 0, 2], [15, 3, 2]]}"});
    box.run(ticks_per_second - 2);
    box.input({"{do = 'fill', box = [[0, 0, 2], [7, 3, 3]], material = 'soil'}",
               "{do = 'dig', box = [[2, 0, 0], [5, 3, 1]]}"});
    ASSERT_EQ(box.tick(), ticks_per_second);
    EXPECT_GT(box.measure("{of = 'sky.vapour'}"), 0);
    EXPECT_GT(box.measure("{of = 'plants.soil_water'}"), 0);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(SkyPonds, APondInTheSunAndOnThirstySoilSinksAndSleeps) {
    Sandbox box(R"(systems = ['water', 'sky', 'plants']
                   world.size = [64, 40, 48]
                   sky = {hour = 12, mood = 'clear', evaporation = 8, venting = 10}
                   plants.moisture = 0)");
    // The pond has a shelf, a sunken ledge and a shady corner, and lies within reach of a tree's roots.
    box.build({"{do = 'fill', box = [[0, 0, 0], [63, 39, 9]], material = 'turf'}",
               "{do = 'fill', box = [[4, 4, 2], [43, 35, 9]], material = 'air'}",
               "{do = 'fill', box = [[4, 4, 2], [5, 11, 7]], material = 'sand'}",
               "{do = 'fill', box = [[20, 4, 5], [27, 11, 5]], material = 'stone'}",
               "{do = 'fill', box = [[4, 28, 20], [15, 35, 20]], material = 'leaves'}",
               "{do = 'plant', at = [50, 20], height = 30}"});
    box.input({"{do = 'pour', box = [[4, 4, 2], [43, 35, 8]], level = 8.9}"});
    const auto level_at = [&](const char* column) {
        return box.measure(fmt::format("{{of = 'water.level', at = {}}}", column));
    };
    box.run(ticks_per_second);
    ASSERT_NEAR(level_at("[30, 20]"), 8.9, 0.02);

    constexpr int ticks = 120 * ticks_per_second;
    int ticks_awake = 0;
    for (int tick = 0; tick < ticks; ++tick) {
        const std::int64_t before = box.counter("water.tiles_awake");
        box.step();
        ticks_awake += box.counter("water.tiles_awake") > before ? 1 : 0;
    }
    EXPECT_LT(ticks_awake, ticks / 20);
    EXPECT_EQ(box.measure("{of = 'plants.moisture', at = [12, 20]}"), 1);
    EXPECT_GT(box.measure("{of = 'sky.soaked'}"), 0) << "the shelf fell dry";
    // The soil took a voxel, and the sun 8 thousandths a game minute from most of it.
    EXPECT_LT(level_at("[30, 20]"), 8.9 - 1 - 12 * 0.008 * 0.7);
    EXPECT_NEAR(level_at("[8, 32]"), level_at("[30, 20]"), 0.002) << "the shade sank with the rest";
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

}  // namespace
}  // namespace retick::sky
