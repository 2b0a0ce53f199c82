// Growth, the seasons, drought, flood, seeds and grass.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "sim/space/flood_fill.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/plants/plants.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::plants {
namespace {

/// 24 by 24 voxels of soil, 2 deep, under a calendar whose day takes 144 ticks unless `sky` says otherwise.
class Plot : public Sandbox {
public:
    explicit Plot(const std::string& more = "", const std::string& sky = "minute = 0.001666667",
                  const std::string& systems = "", RunOptions options = {.threads = 1})
        : Sandbox(fmt::format("systems = ['sky', 'plants'{}]\n world.size = [24, 24, 48]\n sky = {{{}}}\n"
                              "data.moods.fair = {{rain = 0.01, gloom = 0}}\n{}",
                              systems, sky, more),
                  std::move(options)) {}

    void lay(std::vector<std::string> commands, const std::string& mood = "fair") {
        commands.insert(commands.begin(), {"{do = 'fill', box = [[0, 0, 0], [23, 23, 1]], material = 'soil'}",
                                           "{do = 'weather', wind = [0, 0], mood = '" + mood + "'}"});
        EXPECT_THAT(build(commands), testing::IsEmpty());
    }
    void until_day(int day) {
        while (of("sky.day") < day) run(ticks_per_second);
        EXPECT_EQ(of("ledger.error"), 0);
    }
    double of(const std::string& probe) { return measure("{of = '" + probe + "'}"); }
    double count(const std::string& material, const std::string& box = "[[0, 0, 0], [23, 23, 47]]") {
        return measure(fmt::format("{{of = 'voxels', material = '{}', box = {}}}", material, box));
    }
    Tree tree() const { return *view().read(trees).find(1); }

    /// The paints of all voxels of a material.
    std::set<std::uint32_t> paints(const std::string& material) const {
        const terrain::Voxels voxels(view());
        const MaterialId id = view().shared<Materials>().named(material).id;
        std::set<std::uint32_t> found;
        view().world().bounds().for_each([&](Int3 at) {
            if (voxels.materials.at(at) == id) found.insert(voxels.colours.at(at) & ~terrain::painted);
        });
        return found;
    }
    /// Whether the first tree's counts are those of the terrain, and all of it hangs on its foot.
    bool is_in_one_piece() const {
        const auto is_own = [&](Int3 at) {
            return tree_at(view(), at) == 1 && view().read(terrain::material).at(at) != air;
        };
        return std::ssize(space::connected_voxels(tree().foot, is_own, 100'000)) == tree().wood + tree().leaves;
    }
};

constexpr const char* sapling = "{do = 'plant', at = [12, 12], height = 12, seed = 3, palette = 0}";
constexpr const char* barren = "data.plants.species.broadleaf = {seeds = 0, attractors = 200}\n";
constexpr const char* midsummer = "minute = 0.001666667, season = 'summer'";
constexpr const char* meadow = "{do = 'fill', box = [[0, 0, 2], [23, 23, 2]], material = 'grass'}";

bool is_green(std::uint32_t colour) {
    return (colour >> 8 & 0xff) > (colour >> 16 & 0xff);
}

TEST(Growth, FollowsTheSunOfTheGamesDayAtAnyPace) {
    // A summer day's mean insolation is 14/24 × 2/π × sin 70° = 0.349, and the tree is 46 voxels in 5 × 10 of them.
    const double expected = 12 + 20 * 0.349 * 46 / 50;
    for (const char* minute : {"0.001666667", "0.005"}) {
        Plot plot(std::string(barren) + "data.seasons.spring.temperature = 25",
                  fmt::format("season = 'summer', hour = 0, minute = {}", minute));
        plot.lay({sapling});
        plot.until_day(28 + 20);
        EXPECT_NEAR(plot.tree().height + plot.tree().growth.raw / 65536.0, expected, 0.3) << minute;
        EXPECT_TRUE(plot.is_in_one_piece());
    }
}

TEST(Growth, EndsInTheTreeThatWouldHaveBeenPlanted) {
    const std::string quick =
        "data.plants.species.broadleaf = {seeds = 0, attractors = 200, height = 0.8, years = 0.1}";
    Plot grown(quick, midsummer);
    grown.lay({"{do = 'plant', at = [12, 12], height = 1, seed = 3}"});
    grown.until_day(28 + 22);
    Plot planted(quick, midsummer);
    planted.lay({"{do = 'plant', at = [12, 12], seed = 3}"});
    EXPECT_EQ(voxels_of(grown.view(), grown.tree()), voxels_of(planted.view(), planted.tree()));
    EXPECT_EQ(grown.count("leaves"), planted.count("leaves"));
    EXPECT_EQ(grown.paints("leaves"), planted.paints("leaves"));
}

TEST(Growth, StopsInWinterAndUnderARoof) {
    Plot winter("", "minute = 0.001666667, season = 'winter'");
    winter.lay({"{do = 'plant', at = [12, 12], height = 12, species = 'conifer'}"});
    const double needles = winter.count("needles");
    winter.until_day(84 + 16);
    EXPECT_EQ(winter.tree().height, 12);
    EXPECT_EQ(winter.count("needles"), needles);

    Plot shed(barren, midsummer);
    shed.lay({sapling, "{do = 'fill', box = [[6, 6, 30], [18, 18, 30]], material = 'stone'}"});
    shed.until_day(28 + 16);
    EXPECT_EQ(shed.tree().height, 12);
}

TEST(Growth, GoesRoundWallsAndThings) {
    Plot plot("data.plants.species.broadleaf = {seeds = 0, attractors = 200, years = 1}", midsummer, ", 'bodies'");
    plot.lay({sapling, "{do = 'fill', box = [[19, 0, 2], [19, 23, 30]], material = 'glass'}",
              "{do = 'body', box = [[3, 9, 2], [8, 14, 14]], material = 'stone'}"});
    plot.until_day(28 + 16);
    EXPECT_GT(plot.tree().height, 22);
    EXPECT_EQ(plot.count("glass"), 24 * 29);
    EXPECT_EQ(plot.measure("{of = 'voxels', box = [[3, 9, 2], [8, 14, 14]]}"), 0);
    EXPECT_EQ(plot.count("leaves", "[[20, 0, 0], [23, 23, 30]]"), 0);
    EXPECT_TRUE(plot.is_in_one_piece());
}

TEST(Growth, HealsACutCrownButNotAStump) {
    const std::string small = "data.plants.species.broadleaf = {seeds = 0, attractors = 200, height = 1, years = 0.5}";
    Plot plot(small);
    plot.lay({"{do = 'plant', at = [12, 12], seed = 3}"});
    const Tree whole = plot.tree();
    plot.input({"{do = 'dig', box = [[15, 0, 4], [23, 23, 47]]}"});
    ASSERT_LT(plot.tree().wood, whole.wood);
    plot.until_day(45);
    EXPECT_EQ(plot.tree().wood, whole.wood);
    EXPECT_EQ(plot.tree().leaves, whole.leaves);

    Plot stump(small);
    stump.lay({"{do = 'plant', at = [12, 12], seed = 3}", "{do = 'dig', box = [[0, 0, 4], [23, 23, 47]]}"});
    stump.until_day(Tree::lethal_stress + 2);
    EXPECT_EQ(stump.of("plants.alive"), 0);
    EXPECT_EQ(stump.of("plants.height"), 2);
}

TEST(Seasons, ABroadleafIsGreenTurnsFallsAndComesBack) {
    Plot plot("data.plants.species.broadleaf = {seeds = 0, attractors = 200, height = 1}",
              "minute = 0.001666667, season = 'summer', day = 26");
    plot.lay({"{do = 'plant', at = [12, 12], seed = 3, palette = 0}"});
    const double full = plot.count("leaves");
    const std::set<std::uint32_t> summer = plot.paints("leaves");
    EXPECT_TRUE(std::ranges::all_of(summer, is_green));
    EXPECT_FALSE(falling_leaves(plot.view(), plot.tree()));
    plot.until_day(66);
    EXPECT_EQ(plot.count("leaves"), full);
    EXPECT_THAT(plot.paints("leaves"), testing::ElementsAre(0xa8431a, 0xd4701f, 0xeda132));
    plot.until_day(75);
    EXPECT_NEAR(plot.count("leaves"), full / 2, full / 10);
    EXPECT_TRUE(plot.is_in_one_piece());
    EXPECT_EQ(falling_leaves(plot.view(), plot.tree()), 0xd4701f);
    plot.until_day(84);
    const std::int64_t dressed = plot.counter("plants.crowns_dressed");
    plot.until_day(111);
    EXPECT_EQ(plot.count("leaves"), 0);
    EXPECT_EQ(plot.of("plants.health"), 1);
    EXPECT_EQ(plot.counter("plants.crowns_dressed"), dressed);
    plot.until_day(112 + 12);
    EXPECT_EQ(plot.count("leaves"), full);
    EXPECT_EQ(plot.paints("leaves"), summer);
    EXPECT_EQ(plot.of("plants.health"), 1);
}

TEST(Drought, BrownsThenShedsThenKillsAndTheDeadRot) {
    Plot plot(std::string(barren) + "plants.moisture = 0", "minute = 0.001");
    plot.lay({sapling}, "clear");
    const double full = plot.count("leaves");
    plot.until_day(7);
    EXPECT_EQ(plot.count("leaves"), full);
    EXPECT_FALSE(std::ranges::all_of(plot.paints("leaves"), is_green));
    plot.until_day(15);
    EXPECT_NEAR(plot.count("leaves"), full / 2, full / 8);
    EXPECT_TRUE(std::ranges::none_of(plot.paints("leaves"), is_green));
    plot.until_day(33);
    EXPECT_EQ(plot.of("plants.alive"), 1);
    plot.until_day(37);
    EXPECT_EQ(plot.of("plants.alive"), 0);
    plot.input({"{do = 'weather', mood = 'fair', ease = 0}"});
    plot.until_day(140);
    EXPECT_EQ(plot.count("leaves"), 0);
    EXPECT_EQ(plot.of("plants.trees"), 1);
    plot.until_day(Tree::lethal_stress + 112 + 58);
    EXPECT_EQ(plot.count("twig") + plot.count("wood") + plot.of("plants.trees"), 0);
}

TEST(Drought, RainInTimeBringsTreeAndGrassBack) {
    Plot plot(std::string(barren) + "plants.moisture = 0");
    plot.lay({meadow, sapling}, "clear");
    const double full = plot.count("leaves");
    plot.until_day(23);
    EXPECT_EQ(plot.count("leaves"), 0);
    EXPECT_THAT(plot.paints("grass"), testing::Not(testing::Contains(0)));
    plot.input({"{do = 'weather', mood = 'fair', ease = 0}"});
    plot.until_day(55);
    EXPECT_GE(plot.count("leaves"), full);
    EXPECT_THAT(plot.paints("grass"), testing::Contains(0));
}

TEST(Drought, SoilDriesAsItsRateSays) {
    Plot plot("plants.moisture = 1", "minute = 0.005, season = 'summer', hour = 0");
    plot.lay({}, "clear");
    plot.until_day(28 + 14);
    // dm/dt = -k (1 + 3 m) / 4, where k = 4 mm / 50 mm × 0.349 a day.
    const double expected = (4 * std::exp(-0.75 * 0.08 * 0.349 * 14) - 1) / 3;
    EXPECT_NEAR(plot.measure("{of = 'plants.moisture', at = [12, 12]}"), expected, 0.025);
}

TEST(Flood, DrownsWhatStaysUnderAndSparesWhatDoesNot) {
    for (const int days : {2, 12}) {
        Plot plot(barren, "minute = 0.001666667, evaporation = 0, drying = 0", ", 'water'");
        plot.lay({meadow, sapling, "{do = 'pour', box = [[0, 0, 2], [23, 23, 19]]}"}, "clear");
        const double blades = plot.count("grass");
        plot.until_day(days);
        EXPECT_EQ(plot.of("plants.alive"), days == 2 ? 1 : 0);
        EXPECT_EQ(plot.count("grass"), days == 2 ? blades : 0);
    }
}

TEST(Seeds, FallAndSproutInTheOpenButNotOnStone) {
    for (const bool is_paved : {false, true}) {
        Plot plot("data.plants.species.broadleaf = {seeds = 60, attractors = 200, height = 0.6}", midsummer);
        plot.lay({"{do = 'plant', at = [4, 4]}",
                  fmt::format("{{do = 'fill', box = [[8, 0, 1], [23, 23, 1]], material = '{}'}}",
                              is_paved ? "stone" : "sand"),
                  "{do = 'fill', box = [[0, 8, 1], [7, 23, 1]], material = 'stone'}"});
        plot.until_day(28 + 5);
        EXPECT_GT(plot.of("plants.seeds"), 0);
        EXPECT_EQ(plot.of("plants.trees"), 1);
        plot.until_day(28 + 24);
        plot.view().read(trees).for_each([&](RowId id, const Tree& tree) {
            EXPECT_TRUE(is_porous(plot.view(), tree.foot - Int3{0, 0, 1})) << id;
            const Tree* next = nearest_tree(plot.view(), tree.foot, [&](const Tree& other) { return &other != &tree; });
            EXPECT_TRUE(next == nullptr || level_distance_squared(next->foot, tree.foot) >= 25) << id;
        });
        if (!is_paved) {
            EXPECT_GE(plot.of("plants.trees"), 3);
        }
    }
}

TEST(Sward, ABurntMeadowComesBackWithItsFlowers) {
    Plot plot("", "minute = 0.005, season = 'summer'", ", 'fire'");
    plot.lay({"{do = 'terrain', height = 4, relief = 0, sand_level = 0, grass = 0.8, flowers = 1, "
              "flower_palette = 'heather', grass_palette = 'steppe'}",
              "{do = 'fill', box = [[2, 2, 5], [9, 9, 5]], material = 'flowers'}"},
             "clear");
    const double flowers = plot.count("flowers");
    const std::set<std::uint32_t> shades = plot.paints("grass");
    plot.input({"{do = 'ignite', box = [[0, 0, 0], [23, 23, 12]]}"});
    plot.run(5 * ticks_per_second);
    ASSERT_LT(plot.count("flowers"), flowers / 4);
    ASSERT_GT(plot.count("scorched_earth"), 50);
    plot.input({"{do = 'weather', mood = 'fair', ease = 0}"});
    plot.until_day(55);
    EXPECT_EQ(plot.count("scorched_earth"), 0);
    EXPECT_GT(plot.count("flowers"), flowers * 0.8);
    EXPECT_GT(plot.count("grass"), 24 * 24 * 0.7);
    EXPECT_THAT(plot.paints("grass"), testing::Contains(testing::AnyOfArray(shades)));
}

TEST(Sward, AFireBurnsOutHoweverFastTheGrassComesBack) {
    Plot plot("", "minute = 0.001, season = 'summer'", ", 'fire'");
    plot.lay({meadow}, "clear");
    plot.input({"{do = 'ignite', box = [[0, 0, 2], [2, 23, 2]]}"});
    plot.run(20 * ticks_per_second);
    EXPECT_EQ(plot.of("fire.burning"), 0);
    plot.run(15 * ticks_per_second);
    EXPECT_GT(plot.count("grass"), 24 * 24 / 2);
}

TEST(Seasons, FreeWeatherChangesWithinDaysUnderAFastCalendar) {
    Sandbox box("systems = ['sky']\n world.size = [8, 8, 8]\n sky.minute = 0.001");
    box.build();
    int rainy = 0;
    for (int day = 0; day < 224; ++day) {
        box.run(86);
        rainy += box.measure("{of = 'sky.rain'}") > 0 ? 1 : 0;
    }
    // The moods' chain spends about a fifth of its time in rain or storm.
    EXPECT_NEAR(rainy, 224 / 5.0, 30);
}

TEST(Sward, CoversHalfOfBareSoilAndNoStone) {
    const auto sown = [](RunOptions options) {
        Plot plot("", "minute = 0.001666667", "", std::move(options));
        plot.lay({"{do = 'fill', box = [[16, 0, 1], [23, 23, 1]], material = 'stone'}"});
        plot.until_day(56);
        return plot;
    };
    Plot plot = sown({.threads = 1});
    EXPECT_NEAR(plot.count("grass", "[[0, 0, 2], [15, 23, 2]]") / (16 * 24), 0.45, 0.15);
    EXPECT_EQ(plot.measure("{of = 'voxels', box = [[16, 0, 2], [23, 23, 47]]}"), 0);
    EXPECT_EQ(plot.state_hash(), sown({.threads = 2, .shuffle_seed = 7}).state_hash());
}

}  // namespace
}  // namespace retick::plants
