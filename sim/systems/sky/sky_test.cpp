#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <set>

#include "sim/systems/sky/moods.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::sky {
namespace {

using testing::HasSubstr;

constexpr int minute = 3600;
/// The sine of the sun's height.
constexpr double spring_noon = 0.81915;
constexpr const char* storm = "{do = 'weather', mood = 'storm'}";
constexpr const char* clear = "{do = 'weather', mood = 'clear', ease = 0}";

Sandbox world_of(std::string_view settings = "", std::string_view size = "[16, 16, 32]") {
    return Sandbox(fmt::format("systems = ['water', 'sky']\nworld.size = {}\n{}", size, settings));
}

std::string fill(std::string_view box, std::string_view material) {
    return fmt::format("{{do = 'fill', box = {}, material = '{}'}}", box, material);
}

std::string floor_of(std::string_view material) {
    return fill("[[0, 0, 0], [15, 15, 1]]", material);
}

constexpr const char* pond = "{do = 'pour', box = [[0, 0, 2], [15, 15, 5]]}";

double probe(Sandbox& box, std::string_view name, std::string_view at = "") {
    return box.measure(at.empty() ? fmt::format("{{of = '{}'}}", name)
                                  : fmt::format("{{of = '{}', at = {}}}", name, at));
}

double real(Fixed value) {
    return value.raw / 65536.0;
}

std::int64_t total_vapour(const View& view, int layer = -1) {
    std::int64_t total = 0;
    const auto cells = view.read(vapour);
    Box::of_size(cells.layout().extent()).for_each([&](Int3 at) {
        total += layer < 0 || at.z == layer ? cells.at(at) : 0;
    });
    return total;
}

std::int64_t total_heat(const View& view) {
    std::int64_t total = 0;
    const auto cells = view.read(heat);
    Box::of_size(cells.layout().extent()).for_each([&](Int3 at) { total += cells.at(at.x, at.y); });
    return total;
}

TEST(SkyCalendar, TheSunIsASineFromRiseToSetInEverySeason) {
    for (const auto& [season, rise, set] :
         {std::tuple{"spring", 6, 18}, {"summer", 5, 19}, {"autumn", 7, 17}, {"winter", 8, 16}}) {
        // An hour is 36 ticks.
        Sandbox box = world_of(fmt::format("sky = {{season = '{}', hour = 0, minute = 0.01}}", season));
        box.build();
        for (int hour = 0; hour < 24; ++hour, box.run(36)) {
            const Heavens now = box.view().read(heavens);
            const bool is_day = hour >= rise && hour <= set;
            EXPECT_EQ(now.hour, Fixed::whole(hour));
            EXPECT_NEAR(real(now.sun), is_day ? std::sin(std::numbers::pi * (hour - rise) / (set - rise)) : 0, 1e-3)
                << season << hour;
            EXPECT_EQ(now.is_night(), !is_day);
            EXPECT_NEAR(real(length(now.sun_direction)), 1, 1e-3);
            EXPECT_EQ(now.sun_direction.x.raw > 0, hour > 0 && hour < 12) << "it is in the east until noon";
        }
    }
}

TEST(SkyCalendar, KeepsTenSecondsToTheMinuteAndFourMonthsOf28Days) {
    Sandbox plain = world_of();
    plain.build();
    plain.run(600);
    EXPECT_NEAR(probe(plain, "sky.hour"), 10 + 1 / 60.0, 1e-4);

    Sandbox box = world_of("sky = {season = 'winter', day = 28, hour = 23, minute = 0.01}");
    box.build();
    EXPECT_EQ(box.view().read(heavens).season(), Season::winter);
    box.run(36);
    EXPECT_EQ(box.view().read(heavens).season(), Season::spring);
    EXPECT_EQ(probe(box, "sky.day"), 112);
    EXPECT_NEAR(probe(box, "sky.moon"), 0.004, 2e-5);
}

TEST(SkyMoods, AllFiveComeLastMinutesAndEaseSmoothly) {
    Sandbox box("seed = 3\nsystems = ['sky']\nworld.size = [1, 1, 1]");
    box.build();
    std::set<int> seen;
    Spell last = box.view().read(spell);
    Weather before = box.view().read(weather);
    while (seen.size() < 5 && box.tick() < 300 * minute) {
        box.run(60);
        const Spell now = box.view().read(spell);
        const Weather after = box.view().read(weather);
        ASSERT_LT(std::abs(real(after.rain - before.rain)), 0.51);
        ASSERT_LT(std::abs(real(after.cloud - before.cloud)), 0.11);
        if (now.began != last.began) {
            EXPECT_THAT(now.began - last.began, testing::AllOf(testing::Ge(minute), testing::Le(4 * minute)));
            EXPECT_THAT(now.ease_ticks, testing::AllOf(testing::Ge(15 * 60), testing::Le(30 * 60)));
        }
        seen.insert(now.mood);
        last = now;
        before = after;
    }
    EXPECT_EQ(seen.size(), 5);
}

TEST(SkyMoods, ACommandEasesInUnlessItBuildsAndThenHolds) {
    Sandbox box = world_of("", "[1, 1, 1]");
    box.build({"{do = 'weather', mood = 'clear', wind = [3, -4]}"});
    EXPECT_EQ(probe(box, "sky.wind"), 5);
    box.run(600);
    EXPECT_NEAR(real(box.view().read(drift).x), 30, 0.01);
    EXPECT_NEAR(real(box.view().read(drift).y), drift_period - 40, 0.01);

    box.input({storm});
    box.run(7 * 60);
    EXPECT_THAT(probe(box, "sky.rain"), testing::AllOf(testing::Gt(0), testing::Lt(2.5)));
    box.run(10 * minute);
    EXPECT_EQ(probe(box, "sky.rain"), 5);

    box.input({"{do = 'weather', mood = 'storm', hold = false}"});
    box.run(5 * minute / 2 + 60);
    EXPECT_LT(probe(box, "sky.rain"), 5);
}

TEST(SkyRain, AStormLeavesFiveCentimetresAMinuteOnLevelStone) {
    for (const double voxel : {0.05, 1.0}) {
        Sandbox box = world_of(fmt::format("world.voxel = {}", voxel));
        box.build({floor_of("stone"), storm});
        box.run(minute);
        EXPECT_NEAR(probe(box, "water.depth", "[7, 7]") * voxel, 0.05, 0.0015);
        EXPECT_EQ(probe(box, "ledger.error"), 0);
    }
}

TEST(SkyRain, AnEvenRainLetsALevelPondSleep) {
    Sandbox box = world_of("", "[64, 64, 8]");
    box.build({storm});
    box.run(600);
    EXPECT_GT(probe(box, "water.depth", "[40, 40]"), 0.1);
    EXPECT_EQ(box.counter("water.tiles_awake"), 0);
}

TEST(SkyRain, TurfSoaksItUpExceptInAHole) {
    Sandbox box = world_of("", "[48, 48, 16]");
    box.build({fill("[[0, 0, 0], [47, 47, 5]]", "turf"), fill("[[26, 26, 2], [37, 37, 5]]", "air"), storm});
    box.run(minute);
    EXPECT_NEAR(probe(box, "water.depth", "[30, 33]"), 1, 0.03);
    EXPECT_EQ(probe(box, "water.depth", "[10, 30]"), 0);
    EXPECT_EQ(probe(box, "sky.wetness", "[10, 30, 5]"), 1);
    EXPECT_NEAR(probe(box, "sky.soaked"), (48 * 48 - 144) * 0.0025 * 0.049, 0.001);
    EXPECT_EQ(probe(box, "ledger.error"), 0);
}

TEST(SkyRain, GroundUnderACrownStaysDryUntilTheCrownGoes) {
    for (const char* crown : {"leaves", "needles", "leaves_pale"}) {
        Sandbox box = world_of("data.materials.leaves_pale = {id = 200, colour = '#88aa66', like = 'leaves'}");
        box.build({floor_of("turf"), fill("[[0, 0, 2], [15, 15, 2]]", "grass"),
                   fill("[[4, 4, 20], [11, 11, 23]]", crown), storm});
        box.run(minute);
        EXPECT_EQ(probe(box, "sky.shelter", "[7, 7]"), 24);
        EXPECT_EQ(probe(box, "sky.wetness", "[7, 7, 23]"), 1);
        EXPECT_EQ(probe(box, "sky.wetness", "[7, 7, 1]"), 0);
        EXPECT_EQ(probe(box, "water.volume"), 0);
        EXPECT_EQ(probe(box, "sky.wetness", "[2, 2, 1]"), 1) << "grass is no shelter";

        box.input({fill("[[4, 4, 20], [11, 11, 23]]", "air")});
        box.run(120);
        EXPECT_EQ(probe(box, "sky.wetness", "[7, 7, 1]"), 1);
    }
}

TEST(SkyRain, SurfacesAndPuddlesDryAndThenCostNothing) {
    Sandbox box = world_of();
    box.build({floor_of("stone"), storm});
    box.run(600);
    box.input({clear});
    box.run(300);
    EXPECT_GT(probe(box, "water.volume"), 0);
    EXPECT_EQ(probe(box, "sky.wetness", "[3, 3, 1]"), 1);
    box.run(8 * minute);
    EXPECT_EQ(probe(box, "water.volume"), 0);
    EXPECT_EQ(probe(box, "sky.wetness", "[3, 3, 1]"), 0);
    const std::int64_t stepped = box.counter("sky.tiles_awake");
    box.run(600);
    EXPECT_EQ(box.counter("sky.tiles_awake"), stepped);
}

TEST(SkyRain, WetsTheGroundWithWaterOff) {
    Sandbox box("systems = ['sky']\nworld.size = [5, 37, 3]");
    box.build({storm});
    box.run(600);
    EXPECT_EQ(probe(box, "sky.wetness", "[4, 36, 0]"), 1);
    EXPECT_NEAR(probe(box, "sky.film"), 5 * 37 * 0.0025 * 0.001, 1e-6);
    EXPECT_EQ(probe(box, "ledger.error"), 0);
}

/// The thousandths of a voxel that a pond loses in a game minute, with 8 of them set for a spring noon.
double evaporation_of(std::string_view settings, const std::string& extra = clear) {
    Sandbox box = world_of(fmt::format("sky = {{evaporation = 8, {}}}", settings));
    box.build({floor_of("stone"), pond, clear, extra});
    box.run(600);
    return (4 - probe(box, "water.depth", "[5, 5]")) * 1000;
}

TEST(SkyCycle, ExposedWaterEvaporatesFromHeat120InProportionToTheSun) {
    EXPECT_NEAR(evaporation_of("hour = 12"), 8, 0.1);
    EXPECT_NEAR(evaporation_of("hour = 9"), 8 * std::sqrt(0.5), 0.1);
    EXPECT_EQ(evaporation_of("hour = 12, full_sun_heat = 145"), 0) << "the sun is 55° high, which gives 119";
    EXPECT_GT(evaporation_of("hour = 12, full_sun_heat = 149"), 7);
    EXPECT_EQ(evaporation_of("hour = 0"), 0);
    EXPECT_EQ(evaporation_of("hour = 12", fill("[[0, 0, 20], [15, 15, 20]]", "leaves")), 0);
}

TEST(SkyCycle, EvaporationFollowsTheHeightOfEachSeasonsSun) {
    EXPECT_NEAR(evaporation_of("hour = 12, season = 'summer'"), 8 * 0.9397 / spring_noon, 0.1);
    EXPECT_NEAR(evaporation_of("hour = 12, season = 'autumn'"), 8 * 0.6691 / spring_noon, 0.1);
    EXPECT_EQ(evaporation_of("hour = 12, season = 'winter'"), 0);
}

TEST(SkyCycle, APondLosesAMillimetreOnAClearSpringDayWhateverTheVoxelAndTheCalendar) {
    // 0.0025 mm a minute times the sine of the sun's hour, while that gives a heat of 120: for 7 of its 12 hours.
    const double expected_mm = 0.0025 * 720 / std::numbers::pi * 2 * std::cos(std::asin(120 / (240 * spring_noon)));
    for (const auto& [voxel, day_ticks] : {std::pair{0.05, 1728}, {0.05, 8640}, {0.5, 1728}}) {
        Sandbox box =
            world_of(fmt::format("world.voxel = {}\nsky = {{hour = 0, minute = {}}}", voxel, day_ticks / 86400.0));
        box.build({floor_of("stone"), pond, clear});
        box.run(day_ticks);
        EXPECT_NEAR((4 - probe(box, "water.depth", "[5, 5]")) * voxel * 1000, expected_mm, 0.1)
            << voxel << ", " << day_ticks;
    }
}

TEST(SkyCycle, TheSunHeatsTheSurfaceAndEvaporationCoolsIt) {
    Sandbox dry = world_of("sky = {hour = 5, minute = 0.05}");
    Sandbox wet = world_of("sky = {hour = 5, minute = 0.05, evaporation = 8, saturation_floor = 100, venting = 1}");
    dry.build({floor_of("stone"), clear});
    wet.build({floor_of("stone"), pond, clear});
    EXPECT_EQ(probe(dry, "sky.heat", "[3, 3]"), 0);
    dry.run(7 * 180);
    wet.run(7 * 180);
    EXPECT_NEAR(probe(dry, "sky.heat", "[3, 3]"), 240 * spring_noon, 1);
    EXPECT_LT(probe(wet, "sky.heat", "[3, 3]"), probe(dry, "sky.heat", "[3, 3]") - 1);
}

TEST(SkyCycle, VapourRisesAndSpreads) {
    Sandbox box = world_of("sky = {hour = 12, evaporation = 8, venting = 0}", "[32, 8, 64]");
    box.build({fill("[[8, 0, 0], [31, 7, 5]]", "stone"), "{do = 'pour', box = [[0, 0, 0], [7, 7, 3]]}",
               "{do = 'weather', mood = 'clear', wind = [0, 0]}"});
    box.run(minute);
    EXPECT_GT(total_vapour(box.view(), 7), total_vapour(box.view()) / 2);
    const auto cells = box.view().read(vapour);
    EXPECT_GT(cells.at({3, 0, 7}), 0);
    EXPECT_GT(cells.at({0, 0, 7}), cells.at({3, 0, 7}));
}

/// The thousandths of a voxel that the top of a closed world holds once it has begun to shower.
double saturation_of(std::string_view settings, std::string_view size = "[16, 16, 32]") {
    Sandbox box = world_of(
        fmt::format(
            "sky = {{hour = 12, evaporation = 1000, cooling = 0, latent_heat = 0, impact_heat = 0, venting = 0, {}}}",
            settings),
        size);
    box.build({floor_of("stone"), pond, clear});
    while (probe(box, "sky.showers") == 0 && box.tick() < minute) box.run(15);
    box.run(600);
    return real(Air(box.view()).vapour_at(box.view().world().bounds().high)) * 1000;
}

TEST(SkyCycle, SaturationRisesWithHeatAndFallsWithHeightToAFloorOf21) {
    EXPECT_NEAR(saturation_of("saturation_lapse = 0"), 40 + 19.6, 0.2);
    EXPECT_NEAR(saturation_of("saturation_lapse = 0, full_sun_heat = 159"), 40 + 13, 0.2);
    EXPECT_NEAR(saturation_of("saturation_lapse = 16"), 59.6 - 14, 0.2);
    EXPECT_NEAR(saturation_of("saturation_lapse = 500"), 21, 0.05);
}

TEST(SkyCycle, AClosedCycleReturnsItsLatentHeat) {
    Sandbox box =
        world_of("sky = {hour = 12, minute = 0.5, evaporation = 8, cooling = 0, impact_heat = 0, venting = 0}");
    box.build({floor_of("stone"), pond, clear});
    const std::int64_t at_first = total_heat(box.view());
    // 0.1 for each thousandth of a voxel from each of a cell's 64 columns.
    const auto latent = static_cast<std::int64_t>(std::ldexp(100.0 / 65536 / 64, heat_bits));
    int showering_ticks = 0;
    for (int tick = 0; tick < minute; ++tick) {
        box.step();
        ASSERT_EQ(total_heat(box.view()) + latent * total_vapour(box.view()), at_first) << tick;
        showering_ticks += box.view().read(showers).at(0, 0).falling > 0 ? 1 : 0;
    }
    EXPECT_GT(showering_ticks, minute / 2);
    EXPECT_LT(total_heat(box.view()), at_first);
    EXPECT_EQ(probe(box, "sky.given"), 0);
}

/// A world with one shower that is about to fall from a height.
Sandbox world_with_shower(std::string_view settings, int height) {
    Sandbox box(
        fmt::format("systems = ['sky']\nworld = {{size = [8, 8, 400], gravity = 5}}\nsky = {{hour = 0, cooling = 0, "
                    "drying = 0, film = 0.1, {}}}",
                    settings));
    box.build({clear});
    const Grid2<Shower>::Writer writer(*box.state().find(showers));
    writer.set(0, 0, {.gathered = 65536, .gathered_height = Fixed::whole(height)});
    return box;
}

TEST(SkyCycle, ShowersFallAtUpTo9MetresASecondSplashAndWarmTheGround) {
    Sandbox low = world_with_shower("splash = 0", 50);
    while (probe(low, "sky.showers") > 0) low.step();
    EXPECT_NEAR(static_cast<double>(low.tick()), 60 * std::sqrt(2 * 2.5 / 5), 1);
    EXPECT_NEAR(probe(low, "sky.heat", "[0, 0]"), 0.01 * 1000 / 64 * 25 / 81, 0.002);

    Sandbox high = world_with_shower("splash = 0.1", 390);
    Fixed fastest;
    for (; probe(high, "sky.showers") > 0; high.step())
        fastest = std::max(fastest, high.view().read(showers).at(0, 0).speed);
    EXPECT_EQ(fastest, Fixed::whole(9));
    EXPECT_NEAR(probe(high, "sky.heat", "[0, 0]"), 0.01 * 1000 / 64, 0.001);
    const auto films = high.view().read(film).tile(0);
    EXPECT_GE(std::ranges::count_if(films, [](std::int32_t amount) { return amount > 0; }), 9);
    EXPECT_NEAR(probe(high, "sky.film"), 0.05 * 0.05 * 0.05, 1e-9);
}

TEST(SkyCycle, WaterVapourAndSkyAreConstantOnEveryTickOfADay) {
    for (const std::string_view land : {"stone", "turf"}) {
        // A day is 4,320 ticks, and the moods are as hurried.
        Sandbox box = world_of("sky = {hour = 0, minute = 0.05, evaporation = 8}", "[37, 21, 30]");
        box.build({fill("[[0, 0, 0], [36, 20, 5]]", land), fill("[[2, 2, 1], [20, 18, 5]]", "air"),
                   fill("[[25, 3, 15], [33, 11, 17]]", "leaves"), "{do = 'pour', box = [[2, 2, 1], [20, 18, 4]]}",
                   clear});
        const double at_first = probe(box, "water.volume");
        double most_showers = 0;
        double most_film = 0;
        while (probe(box, "sky.day") < 1) {
            std::vector<std::string> inputs;
            if (box.tick() == 2600)
                inputs = {"{do = 'weather', mood = 'storm', ease = 2}", "{do = 'dig', at = [22, 10, 5], radius = 3}"};
            if (box.tick() == 3400) inputs = {clear};
            box.input(inputs);
            ASSERT_EQ(probe(box, "ledger.error"), 0) << box.tick();
            if (box.tick() % 30 != 0) continue;
            const double aloft = probe(box, "sky.vapour") + probe(box, "sky.showers");
            ASSERT_NEAR(probe(box, "water.volume") + probe(box, "sky.film") + aloft + probe(box, "sky.soaked") -
                            probe(box, "sky.given"),
                        at_first, 1e-7);
            if (probe(box, "sky.rain") > 0) most_film = std::max(most_film, probe(box, "sky.film"));
            most_showers = std::max(most_showers, probe(box, "sky.showers"));
        }
        EXPECT_EQ(box.tick(), 4320);
        EXPECT_GT(most_showers, 0);
        EXPECT_GT(most_film, 0.001) << "it rained";
    }
}

TEST(SkyCycle, TheLedgerSeesAWrongValue) {
    for (const auto& [field, place] :
         {std::pair<const char*, Place>{"sky.film", {3, 3}}, {"sky.vapour", {0, 0, 1}}, {"sky.showers", {0, 0}}}) {
        Sandbox box = world_of();
        box.build({floor_of("stone")});
        ASSERT_TRUE(box.plant_fault(field, place));
        box.run(200);
        EXPECT_EQ(probe(box, "ledger.error"), 1) << field;
    }
}

TEST(SkyData, MistakesAreNamed) {
    const auto error_with = [](std::string_view settings) { return error_of([&] { world_of(settings); }); };
    EXPECT_THAT(error_with("data.moods.fair.next = ['strom']"), HasSubstr("did you mean \"storm\""));
    EXPECT_THAT(error_with("data.moods.fair.next = []"), HasSubstr("name at least one mood"));
    EXPECT_THAT(error_with("data.surfaces.stoen.soak = 1"), HasSubstr("did you mean \"stone\""));
    EXPECT_THAT(error_with("sky.ease = [30, 15]"), HasSubstr("shorter time first"));
}

}  // namespace
}  // namespace retick::sky
