// Plants together with the other systems of the glade.

#include <gmock/gmock.h>

#include "sim/systems/plants/fields.hpp"
#include "sim/systems/sky/sky.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::plants {
namespace {

using testing::IsEmpty;

/// One tree of 40 voxels on a lawn.
Sandbox lone_tree(const std::string& config, const std::string& species = "broadleaf") {
    Sandbox box("world.size = [64, 64, 48]\n" + config);
    box.build({"{do = 'fill', box = [[0, 0, 0], [63, 63, 3]], material = 'turf'}",
               "{do = 'plant', at = [20, 20], height = 40, species = '" + species + "'}"});
    return box;
}

TEST(Glade, TreesStandUntilTheyAreFelledAndUndoBringsThemBack) {
    for (const char* species : {"broadleaf", "birch", "conifer"}) {
        Sandbox box = lone_tree("systems = ['plants', 'collapse', 'undo']", species);
        const Tree whole = *box.view().read(trees).find(1);
        // Taking the top makes collapse search the crown.
        box.input({"{do = 'dig', radius = 0, at = " + Value(whole.top).to_string() + "}"});
        box.run(ticks_per_second);
        EXPECT_EQ(box.measure("{of = 'voxels'}"), 64 * 64 * 4 + whole.wood + whole.leaves - 1) << species;

        box.input({"{do = 'dig', box = [[0, 0, 4], [63, 63, 4]]}"});
        box.run(2);
        EXPECT_EQ(box.measure("{of = 'plants.trees'}"), 0) << species;
        box.input({"{do = 'undo'}", "{do = 'undo'}"});
        const Tree& back = *box.view().read(trees).find(1);
        EXPECT_EQ(std::tie(back.wood, back.leaves, back.top), std::tie(whole.wood, whole.leaves, whole.top)) << species;
    }
}

TEST(Glade, FireTakesLeavesAndHealth) {
    Sandbox box = lone_tree("systems = ['plants', 'fire']\n fire.pace = 4");
    const double full = box.measure("{of = 'plants.leaves'}");
    box.input({"{do = 'ignite', box = [[0, 0, 10], [15, 63, 47]]}"});
    box.run(2 * ticks_per_second);
    const double left = box.measure("{of = 'voxels', material = 'leaves'}");
    EXPECT_LT(left, 0.8 * full);
    EXPECT_EQ(box.measure("{of = 'plants.leaves'}"), left);
    EXPECT_NEAR(box.measure("{of = 'plants.health'}"), left / full, 1e-4);
}

TEST(Glade, PhotosynthesisFollowsTheSunAndStopsAtNight) {
    Sandbox morning = lone_tree("systems = ['plants', 'sky']\n sky = {hour = 8, mood = 'clear', minute = 10}");
    morning.run(10 * ticks_per_second);
    // A sixth of the way through a spring day the sun's sine is at 30 degrees.
    EXPECT_NEAR(morning.measure("{of = 'plants.energy'}"), 10 * 6 * 0.5, 0.2);

    Sandbox night = lone_tree("systems = ['plants', 'sky']\n sky = {hour = 1, mood = 'clear'}");
    const double water = night.measure("{of = 'plants.soil_water'}");
    night.run(10 * ticks_per_second);
    EXPECT_EQ(night.measure("{of = 'plants.energy'}"), 0);
    EXPECT_EQ(night.measure("{of = 'plants.soil_water'}"), water);
}

TEST(Glade, RainWatersTheSoilButNotUnderARoof) {
    Sandbox box =
        lone_tree("systems = ['plants', 'sky', 'water']\n sky = {hour = 1, mood = 'rain'}\n plants.moisture = 0");
    box.input({"{do = 'fill', box = [[56, 0, 8], [63, 15, 8]], material = 'wood'}"});
    box.run(10 * ticks_per_second);
    // 1.5 cm a minute for ten seconds, into soil that holds 5 cm.
    EXPECT_NEAR(box.measure("{of = 'plants.moisture', at = [60, 60]}"), 0.05, 0.001);
    EXPECT_EQ(box.measure("{of = 'plants.moisture', at = [60, 4]}"), 0);
}

TEST(Glade, TheLedgerBalancesOnEveryTickOfAGameDay) {
    constexpr std::int64_t hour = 180;
    Sandbox box(R"(systems = ['water', 'sky', 'fire', 'plants', 'undo', 'collapse']
                   world.size = [56, 40, 40]
                   sky = {minute = 0.05, hour = 0, mood = 'clear'})");
    EXPECT_THAT(
        box.build(
            {"{do = 'terrain', height = 8, relief = 2, pond = [[2, 2, 3], [20, 20, 6]], grass = 0.6, sand_level = 0}",
             "{do = 'pour', box = [[2, 2, 3], [20, 20, 5]]}", "{do = 'plant', at = [44, 12], height = 24}",
             "{do = 'plant', at = [30, 30], height = 28, species = 'conifer'}"}),
        IsEmpty());
    const std::map<std::int64_t, std::string> inputs{
        {2 * hour, "{do = 'dig', at = [20, 11, 6], radius = 4, roughness = 0.3}"},
        {4 * hour, "{do = 'dig', at = [44, 12, 9], radius = 5}"},
        {5 * hour, "{do = 'undo'}"},
        {11 * hour, "{do = 'ignite', box = [[36, 0, 0], [55, 8, 39]]}"},
        {16 * hour, "{do = 'weather', mood = 'storm', ease = 1}"},
        {21 * hour, "{do = 'weather', mood = 'clear', ease = 1}"}};
    std::map<std::string, double> peaks;
    for (std::int64_t tick = 1; tick <= 24 * hour; ++tick) {
        if (inputs.contains(tick)) {
            ASSERT_THAT(box.input({inputs.at(tick)}), IsEmpty()) << tick;
        } else {
            box.run(1);
        }
        for (const Ledger::Balance& balance : box.balances())
            ASSERT_EQ(balance.counted, balance.booked) << balance.substance << " at tick " << tick;
        if (tick % hour != 10) continue;
        for (const std::string probe : {"fire.burning", "collapse.debris", "sky.rain", "sky.vapour", "plants.energy"})
            peaks[probe] = std::max(peaks[probe], box.measure("{of = '" + probe + "'}"));
    }
    EXPECT_EQ(box.view().read(sky::heavens).day, 1);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    for (const auto& [probe, peak] : peaks) EXPECT_GT(peak, 0) << probe;
}

}  // namespace
}  // namespace retick::plants
