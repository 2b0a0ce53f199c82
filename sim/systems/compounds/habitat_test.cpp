// Microbes in the world's own water.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "sim/systems/compounds/fields.hpp"
#include "sim/systems/compounds/testing/pond.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::compounds {
namespace {

constexpr const char* stone_bed = "{do = 'fill', box = [[0, 0, 0], [47, 15, 1]], material = 'stone'}";
constexpr const char* stone_wall = "{do = 'fill', box = [[24, 0, 2], [24, 15, 30]], material = 'stone'}";
constexpr const char* west_pool = "{do = 'pour', box = [[0, 0, 2], [23, 15, 5]]}";

Sandbox basin(const std::string& systems = "", const std::string& more = "") {
    return Sandbox(fmt::format("systems = ['water', 'compounds'{}]\n world.size = [48, 16, 32]\n{}", systems, more));
}

double cloud_at(Sandbox& box, const char* compound, int x) {
    return box.measure(fmt::format("{{of = 'compounds.cloud', compound = '{}', at = [{}, 4]}}", compound, x));
}

double atoms(Sandbox& box, const char* element) {
    return box.measure(fmt::format("{{of = 'compounds.element', element = '{}'}}", element));
}

TEST(MicrobesInWater, AreSeededInItAndDoNotCrossAWall) {
    Sandbox box = basin();
    box.build({stone_bed, stone_wall, west_pool, release_command("ammonia", 10), release_command("carbon_dioxide", 40),
               seed_command("alga", 20)});
    box.input({"{do = 'pour', box = [[25, 0, 2], [47, 15, 5]]}"});
    box.run(10 * ticks_per_second);
    EXPECT_GE(box.measure("{of = 'compounds.microbes'}"), 20);
    box.view().read(microbes).for_each([](RowId, const Microbe& microbe) { EXPECT_LT(microbe.at.x, Fixed::whole(3)); });
    EXPECT_GT(cloud_at(box, "oxygen", 20), 0);
    EXPECT_EQ(cloud_at(box, "ammonia", 28), 0);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(MicrobesInWater, DieInFiveSecondsOnDryLandAndTheirCloudsGo) {
    Sandbox box = basin();
    box.build({stone_bed, stone_wall, west_pool, release_command("oxygen", 10), seed_command("alga", 8)});
    box.input({"{do = 'drain', box = [[0, 0, 0], [47, 15, 31]]}"});
    box.run(290);
    EXPECT_EQ(box.measure("{of = 'compounds.microbes'}"), 8);
    box.run(20);
    EXPECT_EQ(box.measure("{of = 'compounds.microbes'}"), 0);
    EXPECT_EQ(cloud_at(box, "oxygen", 4), 0);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(MicrobesInWater, GoAsFarAsTheWaterDoes) {
    // The pool spreads to twice its length, so its middle moves from 12 to 24 voxels. The dormant do not swim.
    Sandbox box = basin("", "compounds.light = 0\n data.compounds.compounds.ammonia.diffusion = 0");
    box.build({stone_bed, stone_wall, west_pool, release_command("ammonia", 10), seed_command("alga", 200)});
    box.input({"{do = 'dig', box = [[24, 0, 2], [24, 15, 30]]}"});
    box.run(12 * ticks_per_second);
    double east = 0;
    box.view().read(microbes).for_each([&](RowId, const Microbe& microbe) { east += microbe.at.x.raw / 8192.0; });
    ASSERT_EQ(box.measure("{of = 'compounds.microbes'}"), 200);
    EXPECT_NEAR(east / 200, 24, 5);
    EXPECT_GT(cloud_at(box, "ammonia", 36), 2);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(MicrobesInWater, AreLitAsBeerAndLambertSayAndNotUnderARoof) {
    Sandbox box = basin(", 'sky'", "sky = {hour = 12, mood = 'clear'}");
    box.build({stone_bed, stone_wall, west_pool, "{do = 'pour', box = [[25, 0, 2], [47, 15, 21]]}",
               "{do = 'fill', box = [[0, 0, 12], [7, 15, 12]], material = 'stone'}"});
    const auto light_at = [&](int x) {
        return box.measure(fmt::format("{{of = 'compounds.light', at = [{}, 4]}}", x));
    };
    const auto mean_over = [](double metres) { return (1 - std::exp(-0.5 * metres)) / (0.5 * metres); };
    EXPECT_EQ(light_at(4), 0);
    EXPECT_NEAR(light_at(12), mean_over(0.2), 1e-3);
    EXPECT_NEAR(light_at(36), mean_over(1), 1e-3);
}

TEST(MicrobesInWater, AreFedByWhatBurnsOverItButNotElsewhere) {
    for (const int x : {4, 36}) {
        Sandbox box = basin(", 'fire'");
        box.build({stone_bed, stone_wall, west_pool,
                   fmt::format("{{do = 'fill', box = [[{}, 4, 12], [{}, 7, 12]], material = 'leaves'}}", x, x + 3)});
        box.input({"{do = 'ignite', box = [[0, 0, 12], [47, 15, 12]]}"});
        box.run(8 * ticks_per_second);
        ASSERT_EQ(box.measure("{of = 'voxels', material = 'leaves'}"), 0);
        EXPECT_NEAR(atoms(box, "carbon"), x == 4 ? 16 * 0.1 * 0.5 : 0, 1e-6);
        EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
}

TEST(MicrobesInWater, AreFedByGrassThatDrowns) {
    Sandbox box = basin(", 'sky', 'plants'", "sky = {minute = 0.001, mood = 'clear', evaporation = 0}");
    box.build({stone_bed, stone_wall, "{do = 'fill', box = [[0, 0, 2], [9, 9, 2]], material = 'grass'}", west_pool});
    box.run(16 * ticks_per_second);
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'grass'}"), 0);
    EXPECT_NEAR(atoms(box, "carbon"), 100 * 0.1 * 0.25 * 6, 1e-5);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

}  // namespace
}  // namespace retick::compounds
