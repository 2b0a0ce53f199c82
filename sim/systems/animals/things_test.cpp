#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/systems/animals/species.hpp"
#include "sim/testing/sandbox.hpp"

// Animals among things, in floods and in blasts.

namespace retick::animals::things_test {
namespace {

Sandbox world_of(const std::string& systems, Int3 size, const std::string& more = "") {
    return Sandbox(
        fmt::format("systems = ['animals', {}]\nworld.size = {}\n{}", systems, Value(size).to_string(), more));
}

std::string with_box(const std::string& keys, const Box& box) {
    return fmt::format("{{{}, box = {}}}", keys, Value(box).to_string());
}

std::string set_free(const std::string& species, Int3 at, int heading = 0) {
    return fmt::format("{{do = 'animals.release', species = '{}', at = {}, heading = {}}}", species,
                       Value(at).to_string(), heading);
}

const Animal& first(const Sandbox& box) {
    return *box.view().read(creatures).find(1);
}

double number_of(Fixed value) {
    return static_cast<double>(value.raw) / Fixed::unit;
}

const std::string pour = "do = 'pour'";
const std::string stone = "do = 'fill', material = 'stone'";
const std::string fixed_body = "do = 'body', material = 'stone', fixed = true";
const std::string idle_fox = "[data.animals.species.fox]\nspeed = 0.01\n";

TEST(AnimalsAndThings, AFoxFindsItsWayOutOfAPocketOfTerrainOrBodies) {
    for (const std::string& wall : {stone, fixed_body}) {
        Sandbox box = world_of("'bodies'", {160, 128, 32}, "[data.animals.species.fox]\nactive = [60, 60]\n");
        // Its first goal lies 80 voxels to the east, behind the pocket's end.
        box.build({with_box(wall, {{80, 34, 0}, {81, 94, 19}}), with_box(wall, {{30, 34, 0}, {79, 35, 19}}),
                   with_box(wall, {{30, 93, 0}, {79, 94, 19}}), set_free("fox", {50, 64, 0})});
        int ticks = 0;
        for (; ticks < 1800 && first(box).position.x < Fixed::whole(110); ++ticks) {
            box.run(1);
            const Int3 at = first(box).position.cell();
            ASSERT_FALSE(at.x == 80 && at.y >= 34 && at.y <= 94);
        }
        // The shortest way is 175 voxels, which take it 875 ticks.
        EXPECT_LT(ticks, 1500) << wall;
    }
}

TEST(AnimalsAndThings, AFoxStepsOnToALowBodyAndFallsWhenThatGoes) {
    Sandbox box = world_of("'bodies'", {128, 24, 32});
    box.build({with_box(fixed_body + ", name = 'slab'", {{30, 0, 0}, {127, 23, 1}}), set_free("fox", {16, 12, 0})});
    box.run(150);
    EXPECT_EQ(first(box).position.z, Fixed::whole(2));
    box.input({"{do = 'delete', body = 'slab'}"});
    box.run(20);
    EXPECT_EQ(first(box).position.z, Fixed{});
}

TEST(AnimalsAndThings, AFoxRidesARaftAndWeighsOnIt) {
    Sandbox box = world_of("'bodies', 'water'", {96, 24, 32}, "water.damping = 4\n" + idle_fox);
    box.build({with_box(pour, {{}, {95, 23, 7}}),
               with_box("do = 'body', name = 'raft', material = 'rubber'", {{4, 4, 7}, {19, 19, 10}}),
               set_free("fox", {11, 11, 14})});
    box.run(300);
    const auto raft = [&](const char* what) {
        return box.measure(fmt::format("{{of = 'body.{}', body = 'raft'}}", what));
    };
    const double kilograms = static_cast<double>(box.view().shared<Fauna>().named("fox").mass_g) / 1000;
    EXPECT_NEAR(box.measure("{of = 'water.level', at = [40, 12]}") - (raft("z") - 2), 4 * 0.3 + kilograms / 32, 0.08);
    const double offset = number_of(first(box).position.x) - raft("x");
    box.input({"{do = 'push', body = 'raft', impulse = [20, 0, 0]}"});
    box.run(120);
    EXPECT_GT(raft("x"), 22);
    EXPECT_NEAR(number_of(first(box).position.x) - raft("x"), offset, 1.5);
}

TEST(AnimalsAndThings, APersonPushesAFoxAside) {
    Sandbox box = world_of("'motion'", {96, 32, 48}, idle_fox);
    box.build({"{do = 'entity', kind = 'person', at = [10, 16, 0]}", set_free("fox", {30, 17, 0})});
    box.input({"{do = 'walk', id = 1, direction = [1, 0]}"});
    box.run(90);
    EXPECT_GE(first(box).position.y, Fixed::whole(20));
    EXPECT_LT(first(box).position.x, Fixed::whole(36));
    EXPECT_EQ(first(box).position.z, Fixed{});
}

TEST(AnimalsAndThings, BirdsAndFishStayOnTheirSideOfABody) {
    Sandbox box = world_of("'bodies', 'water'", {64, 32, 96}, "[data.animals.species.bird]\naltitude = [1, 1.5]\n");
    box.build({with_box(fixed_body, {{32, 0, 0}, {32, 31, 95}}), with_box(pour, {{}, {63, 31, 7}}),
               set_free("bird", {10, 16, 24}), set_free("fish", {10, 16, 4})});
    for (int tick = 0; tick < 300; tick += 5) {
        box.run(5);
        ASSERT_EQ(box.measure("{of = 'animals.count', box = [[32, 0, 0], [63, 31, 95]]}"), 0);
    }
}

TEST(AnimalsInBlasts, EachWayOfMovingIsThrownOutwards) {
    for (const auto& [species, z] : {std::pair{"fox", 0}, {"bird", 20}, {"fish", 3}}) {
        Sandbox box = world_of("'bodies', 'water'", {128, 24, 48});
        box.build({with_box(pour, {{}, {z == 3 ? 127 : 0, z == 3 ? 23 : 0, 5}}), set_free(species, {30, 12, z}, 180)});
        box.input({fmt::format("{{do = 'explode', at = [18, 12, {}], power = 100, radius = 20}}", z + 2)});
        box.run(15);
        EXPECT_GT(first(box).position.x, Fixed::whole(45)) << species;
        box.run(150);
        EXPECT_EQ(first(box).is_adrift, 0) << species;
    }
}

TEST(AnimalsInFloods, AFoxRunsFromAFloodBeforeItIsWet) {
    Sandbox box = world_of("'water'", {256, 16, 32}, idle_fox);
    box.build({with_box(pour, {{}, {39, 15, 7}}), set_free("fox", {110, 8, 0})});
    while (box.tick() < 180 && first(box).activity != Activity::fleeing) box.run(1);
    EXPECT_EQ(first(box).activity, Activity::fleeing);
    EXPECT_EQ(box.measure("{of = 'animals.in_water'}"), 0);
    box.run(60);
    EXPECT_GT(first(box).position.x, Fixed::whole(130));
}

TEST(AnimalsInFloods, AFoxFloatsAndSwimsAshore) {
    Sandbox box = world_of("'water'", {96, 24, 48});
    box.build({with_box(stone, {{64, 0, 0}, {95, 23, 16}}), set_free("fox", {24, 12, 0}, 180)});
    box.input({with_box(pour, {{}, {63, 23, 15}})});
    box.run(90);
    EXPECT_GT(first(box).position.z, Fixed::whole(6));
    box.run(400);
    EXPECT_EQ(first(box).position.z, Fixed::whole(17));
}

TEST(AnimalsInWind, AGaleCarriesOffAButterflyAndABreezeDoesNot) {
    for (const auto& [speed, is_carried] : {std::pair{2, false}, {20, true}}) {
        Sandbox box = world_of("'sky'", {256, 32, 48});
        box.build({fmt::format("{{do = 'weather', mood = 'clear', wind = [{}, 0], ease = 0}}", speed),
                   set_free("butterfly", {16, 16, 12})});
        box.run(60);
        EXPECT_EQ(first(box).position.x > Fixed::whole(80), is_carried) << speed;
    }
}

}  // namespace
}  // namespace retick::animals::things_test
