#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/systems/animals/flock.hpp"
#include "sim/systems/animals/habitat.hpp"
#include "sim/systems/animals/pose.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::animals {
namespace {

using Commands = std::vector<std::string>;

std::string fill(const Box& box, std::string_view material = "stone") {
    return fmt::format("{{do = 'fill', box = {}, material = '{}'}}", Value(box).to_string(), material);
}

std::string release(std::string_view species, const Box& box, int count = 1, std::string_view more = "") {
    return fmt::format("{{do = 'animals.release', species = '{}', box = {}, count = {}{}}}", species,
                       Value(box).to_string(), count, more);
}

/// Level ground whose top is at z = 4.
Sandbox field(int side, const Commands& commands, std::string_view systems = "", std::string_view more = "") {
    Sandbox box(fmt::format("systems = ['animals', {}]\nworld.size = [{}, {}, 96]\n{}", systems, side, side, more));
    Commands all{fill({{}, {side - 1, side - 1, 3}})};
    all.insert(all.end(), commands.begin(), commands.end());
    box.build(all);
    return box;
}

double real(Fixed value) {
    return static_cast<double>(value.raw) / Fixed::unit;
}

Animal animal_of(const Sandbox& box, RowId id = 1) {
    return *box.view().read(creatures).find(id);
}

Gait gait_of(const Sandbox& box) {
    return box.view().read(gaits).get(1)[0];
}

const Species& species_of(const Sandbox& box, const char* name) {
    return box.view().shared<Fauna>().named(name);
}

double doing(Sandbox& box, std::string_view activity) {
    return box.measure(fmt::format("{{of = 'animals.count', activity = '{}'}}", activity));
}

const std::string rain = "{do = 'weather', mood = 'rain', ease = 0}";
const std::string clear_sky = "{do = 'weather', mood = 'clear', ease = 0}";
const std::string tree = "{do = 'plant', at = [90, 90], height = 80}";
const Box middle{{60, 60, 8}, {68, 68, 12}};

TEST(AnimalLimb, BendsAsTheLawOfCosinesSays) {
    const auto at = [](int x, int z) { return Vec3::corner_of({x, 0, z}); };
    const Vec3 left{{}, one, {}};
    const Limb limb = solve_limb(at(0, 5), at(0, 0), Fixed::whole(3), Fixed::whole(4), left);
    EXPECT_NEAR(real(limb.knee.x), 2.4, 0.001);
    EXPECT_NEAR(real(limb.knee.z), 3.2, 0.001);
    EXPECT_EQ(limb.foot, at(0, 0));
    EXPECT_EQ(solve_limb(at(0, 9), at(0, 0), Fixed::whole(3), Fixed::whole(4), left).foot, at(0, 2));
    EXPECT_NEAR(real(solve_limb(at(0, 9), at(0, 9), Fixed::whole(3), Fixed::whole(4), left).foot.z), 8, 0.001);
}

class AnimalWalker : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, AnimalWalker, testing::Values("fox", "wolf"));

TEST_P(AnimalWalker, APlantedPawDoesNotSlide) {
    Sandbox box = field(128, {"{do = 'terrain', height = 14, relief = 8, wavelength = 80}",
                              release(GetParam(), {{64, 64, 60}, {64, 64, 60}})});
    const Species& species = species_of(box, GetParam());
    constexpr int ticks = 2400;
    std::array<std::optional<Vec3>, leg_count> planted;
    int footfalls = 0;
    int ticks_down = 0;
    for (int tick = 0; tick < ticks; ++tick) {
        const Int3 here = animal_of(box).position.cell();
        box.input(tick == ticks / 2 ? Commands{fill({{here.x, here.y, 40}, {here.x, here.y, 40}})} : Commands{});
        const Gait gait = gait_of(box);
        const std::vector<space::Pose> frames = pose(animal_of(box), &gait, species);
        for (int leg = 0; leg < leg_count; ++leg) {
            if (gait.feet[leg].is_planted == 0) {
                planted[leg].reset();
                continue;
            }
            if (!planted[leg]) {
                planted[leg] = gait.feet[leg].position;
                ++footfalls;
            }
            // The sole as it is drawn, and not only the point that the leg aims at.
            const Vec3 sole = frames[species.legs[leg].shin].point(up * -species.legs[leg].lower);
            ASSERT_LT(real(length(sole - *planted[leg])), 0.01) << "tick " << tick;
            ASSERT_EQ(sole.z.round(), space::Ground(box.view()).floor_below((*planted[leg] + up).cell()).z);
            ++ticks_down;
        }
    }
    EXPECT_GT(footfalls, 100);
    EXPECT_GT(ticks_down, ticks * leg_count / 2);
}

TEST_P(AnimalWalker, EveryStepCanBeRetraced) {
    // Blocks at random heights make ledges, overhangs and low roofs.
    Commands blocks;
    for (int index = 0; index < 500; ++index) {
        const Random random = Random(1, "blocks").with(index);
        const Int3 low{random.with(0).below(37), random.with(1).below(37), random.with(2).between(2, 50)};
        blocks.push_back(
            fill({low, low + Int3{random.with(3).below(4), random.with(4).below(4), random.with(5).below(5)}}));
    }
    const Sandbox box = field(40, blocks);
    const Habitat habitat(box.view());
    const Species& species = species_of(box, GetParam());
    int deepest = 0;
    Box::of_size({40, 40, 60}).for_each([&](Int3 from) {
        if (!habitat.ground().blocks(from - Int3{0, 0, 1}) ||
            !habitat.ground().is_clear(from, from.z + species.headroom))
            return;
        for (const Int3 way : {Int3{1, 0, 0}, Int3{-1, 0, 0}, Int3{0, 1, 0}, Int3{0, -1, 0}}) {
            const std::optional<Int3> to = habitat.step(species, from, from.x + way.x, from.y + way.y);
            if (!to) continue;
            ASSERT_EQ(habitat.step(species, *to, from.x, from.y), from);
            deepest = std::max(deepest, from.z - to->z);
        }
    });
    EXPECT_EQ(deepest, species.step);
}

TEST(AnimalFox, StepsIntoAPitOnlyIfItCanStepOut) {
    for (const int depth : {3, 4, 12}) {
        Sandbox box = field(128, {fill({{0, 0, 0}, {127, 127, 19}}), fill({{44, 44, 20 - depth}, {84, 84, 19}}, "air"),
                                  release("fox", {{30, 64, 30}, {30, 64, 30}}, 1, ", heading = 0")});
        int entries = 0;
        int exits = 0;
        for (int tick = 0; tick < 3600; ++tick) {
            const Fixed before = animal_of(box).position.z;
            box.run(1);
            entries += animal_of(box).position.z < before ? 1 : 0;
            exits += animal_of(box).position.z > before ? 1 : 0;
        }
        EXPECT_EQ(entries > 0, depth == 3) << depth;
        EXPECT_EQ(exits > 0, depth == 3) << depth;
    }
}

TEST(AnimalFox, BobsTwiceAStride) {
    Sandbox box = field(128, {release("fox", {{10, 64, 4}, {10, 64, 4}}, 1, ", heading = 0")});
    box.run(30);
    int strides = 0;
    int bobs = 0;
    for (int tick = 0; tick < 400 && strides < 7; ++tick) {
        const Gait before = gait_of(box);
        box.run(1);
        const Gait after = gait_of(box);
        strides += after.feet[0].is_planted > before.feet[0].is_planted ? 1 : 0;
        bobs += strides > 0 && before.bob.raw <= 0 && after.bob.raw > 0 ? 1 : 0;
    }
    EXPECT_EQ(strides, 7);
    EXPECT_EQ(bobs, 12);
}

TEST(AnimalFox, HeadAndTailTrailATurnAndSwingBack) {
    Sandbox box = field(256, {release("fox", {{128, 128, 4}, {128, 128, 4}}, 1, ", heading = 0")});
    box.input({"{do = 'dig', at = [130, 108, 3], radius = 1}"});
    box.run(14);
    ASSERT_GT(real(animal_of(box).turning), 0);
    EXPECT_LT(real(gait_of(box).head_yaw.angle), -0.01);
    EXPECT_LT(gait_of(box).tail_yaw.angle, gait_of(box).head_yaw.angle);
    box.run(70);
    EXPECT_NEAR(real(gait_of(box).head_yaw.angle), 0, 0.005);
}

TEST(AnimalFox, FallsWhenItsGroundGoesAndClimbsOutWhenBuried) {
    Sandbox box = field(32, {release("fox", {{16, 16, 4}, {16, 16, 4}})});
    box.input({fill({{}, {31, 31, 20}})});
    box.run(30);
    EXPECT_EQ(animal_of(box).position.z, Fixed::whole(21));
    box.input({fill({{}, {31, 31, 20}}, "air")});
    box.run(30);
    EXPECT_EQ(animal_of(box).position.z, Fixed{});
}

TEST(AnimalFlock, FindsAHeadingFromDisorder) {
    const auto alignment_after = [](std::string_view data) {
        Sandbox box = field(512, {release("bird", {{216, 216, 30}, {296, 296, 56}}, 80)}, "",
                            fmt::format("[data.animals.species.bird]\n{}", data));
        EXPECT_LT(box.measure("{of = 'animals.alignment'}"), 0.3);
        box.run(600);
        return box.measure("{of = 'animals.alignment'}");
    };
    EXPECT_GT(alignment_after("range = 5"), 0.9);
    EXPECT_LT(alignment_after("alignment = 0\ncohesion = 0"), 0.5);
}

TEST(AnimalFlock, TheGridFindsWhatAllPairsDo) {
    const Sandbox box = field(8, {});
    const Species& bird = species_of(box, "bird");
    for (const int side : {200, 4000}) {
        std::vector<Mate> mates;
        for (RowId id = 1; id <= 300; ++id) {
            const auto part = [&](int key, int most) { return Random(id, "mates").with(key).share() * most; };
            mates.push_back({{part(0, side), part(1, side), part(2, 40)}, {part(3, 1), part(4, 1), {}}, id});
        }
        const Flock flock(bird, mates);
        std::int64_t looks = 0;
        for (const Mate& mate : mates) {
            Company all(bird, mate);
            for (const Mate& other : mates) all.add(other);
            ASSERT_EQ(flock.pull_on(mate, looks), all.pull());
        }
        EXPECT_LT(looks, 300 * 300 / 2);
    }
}

TEST(AnimalFlock, OneAloneIsNotPulledAndTwoInOnePlacePart) {
    const Sandbox box = field(8, {});
    const std::vector<Mate> mates{{.id = 1}, {.id = 2}};
    std::int64_t looks = 0;
    EXPECT_EQ(Flock(species_of(box, "bird"), std::span(mates).first(1)).pull_on(mates[0], looks), Vec3{});
    const Flock pair(species_of(box, "bird"), mates);
    EXPECT_LT(pair.pull_on(mates[0], looks).x, Fixed{});
    EXPECT_EQ(pair.pull_on(mates[0], looks), -pair.pull_on(mates[1], looks));
}

TEST(AnimalBird, FlapsGlidesAndLandsOnGrassAndTrees) {
    Sandbox box =
        field(192, {fill({{0, 0, 4}, {191, 191, 4}}, "grass"), tree, release("bird", {{20, 20, 30}, {40, 40, 40}}, 12)},
              "'plants'");
    int on_grass = 0;
    int on_trees = 0;
    int gliding = 0;
    double climbing_effort = 0;
    int climbing = 0;
    for (int sample = 0; sample < 300; ++sample) {
        box.run(10);
        box.view().read(creatures).for_each([&](RowId /*id*/, const Animal& bird) {
            if (bird.activity == Activity::resting) {
                const Int3 perch = bird.position.cell() - Int3{0, 0, 1};
                ++(box.view().read(plants::member).at(perch) != 0 ? on_trees : on_grass);
                EXPECT_NE(box.view().read(terrain::material).at(perch), air);
            } else if (real(bird.velocity.z) > 0.2) {
                climbing_effort += real(bird.effort);
                ++climbing;
            } else {
                gliding += bird.effort.raw == 0 ? 1 : 0;
            }
        });
    }
    EXPECT_GT(on_grass, 50);
    EXPECT_GT(on_trees, 50);
    EXPECT_GT(gliding, 300);
    EXPECT_GT(climbing_effort / climbing, 0.8);
}

TEST(AnimalButterfly, RestsOnlyOnFlowersAndVisitsEachPatch) {
    Sandbox box = field(128, {fill({{44, 58, 4}, {48, 62, 6}}, "flowers"), fill({{78, 66, 4}, {82, 70, 6}}, "flowers"),
                              release("butterfly", middle, 4)});
    std::array<int, 2> visits{};
    for (int sample = 0; sample < 120; ++sample) {
        box.run(30);
        box.view().read(creatures).for_each([&](RowId /*id*/, const Animal& butterfly) {
            if (butterfly.activity != Activity::resting) return;
            EXPECT_EQ(butterfly.position.z, Fixed::whole(7));
            ++visits[butterfly.position.x.floor() / 64];
        });
    }
    EXPECT_THAT(visits, testing::Each(testing::Gt(10)));
}

TEST(AnimalButterfly, RestsOnWhatIsLikeFlowers) {
    Sandbox box =
        field(128, {fill({{56, 56, 4}, {70, 70, 6}}, "poppies"), release("butterfly", middle, 4)}, "",
              "data.materials = {weeds = {id = 128, like = 'flowers'}, poppies = {id = 129, like = 'weeds'}}");
    double rests = 0;
    for (int sample = 0; sample < 30; ++sample) {
        box.run(30);
        rests += box.measure("{of = 'animals.count', activity = 'resting', box = [[56, 56, 7], [70, 70, 7]]}");
    }
    EXPECT_GT(rests, 10);
}

TEST(AnimalFish, NeverLeaveWaterThatSloshesAndFalls) {
    Sandbox box =
        field(64,
              {"{do = 'terrain', height = 20, relief = 2, pond = [[4, 4, 6], [44, 59, 16]]}",
               "{do = 'pour', box = [[4, 4, 6], [44, 59, 15]]}", release("fish", {{4, 4, 6}, {44, 59, 15}}, 12)},
              "'water'");
    double swum = 0;
    for (int tick = 0; tick < 1800; ++tick) {
        const Vec3 before = animal_of(box).position;
        box.input(tick == 600 ? Commands{"{do = 'dig', box = [[30, 26, 6], [60, 36, 30]]}"} : Commands{});
        swum += real(length(animal_of(box).position - before));
        ASSERT_EQ(box.measure("{of = 'animals.in_water'}"), 12) << "tick " << tick;
    }
    EXPECT_GT(swum, 80);
}

TEST(AnimalFish, LieWhereTheWaterLeftThemUntilItReturns) {
    const std::string flood = "{do = 'pour', box = [[0, 0, 4], [15, 15, 15]]}";
    Sandbox box = field(16, {flood, release("fish", {{8, 8, 8}, {8, 8, 8}})}, "'water'");
    box.input({"{do = 'drain', box = [[0, 0, 0], [15, 15, 95]]}"});
    const Vec3 place = animal_of(box).position;
    box.run(120);
    EXPECT_EQ(doing(box, "stranded"), 1);
    EXPECT_EQ(animal_of(box).position, place);
    EXPECT_EQ(place.z, Fixed::whole(4));
    box.input({flood});
    box.run(60);
    EXPECT_EQ(box.measure("{of = 'animals.in_water', activity = 'roaming'}"), 1);
}

TEST(AnimalFish, AWaveRunsFromHeadToTail) {
    const Sandbox box = field(8, {});
    const Species& fish = species_of(box, "fish");
    std::vector<double> crests;
    for (std::size_t part = 0; part < fish.parts.size(); ++part) {
        if (fish.parts[part].role != Role::spine) continue;
        Animal animal;
        animal.effort = one;
        std::pair<Fixed, Fixed> widest;
        for (; animal.phase < one; animal.phase += percent(1))
            widest = std::max(widest, {pose(animal, nullptr, fish)[part].x.y, animal.phase});
        crests.push_back(real(widest.second));
    }
    ASSERT_EQ(crests.size(), 3U);
    EXPECT_LT(crests[0], crests[1]);
    EXPECT_LT(crests[1], crests[2]);
}

class AnimalFright : public testing::TestWithParam<const char*> {
protected:
    /// Whether an animal flees from a danger just east of it, and ends up further from it than one that is left alone.
    static void expect_flight(const std::string& systems, const Commands& danger) {
        const bool swims = std::string_view(GetParam()) == "fish";
        std::array<double, 2> distances{};
        for (const bool is_scared : {false, true}) {
            Sandbox box = field(128,
                                {fill({{78, 64, 4}, {78, 64, 11}}, "wood"),
                                 swims ? "{do = 'pour', box = [[0, 0, 4], [127, 127, 8]]}" : fill({{}, {}}),
                                 release(GetParam(), {{66, 62, 6}, {66, 62, 6}}, 1, ", heading = 90")},
                                "'water', " + systems);
            box.input(is_scared ? danger : Commands{});
            box.run(12);
            EXPECT_EQ(doing(box, "fleeing"), is_scared ? 1 : 0);
            box.run(70);
            distances[is_scared ? 1 : 0] = box.measure("{of = 'animals.distance', at = [78, 64]}");
        }
        EXPECT_GT(distances[1], distances[0] + 0.3);
    }
};
INSTANTIATE_TEST_SUITE_P(, AnimalFright, testing::Values("fox", "wolf", "bird", "fish", "butterfly"));

TEST_P(AnimalFright, FleesThePlayer) {
    expect_flight("'motion'", {"{do = 'entity', kind = 'person', at = [73, 64, 4], player = 1}"});
}

TEST_P(AnimalFright, FleesFire) {
    expect_flight("'fire'", {"{do = 'ignite', at = [78, 64, 11]}"});
}

TEST_P(AnimalFright, FleesDigging) {
    expect_flight("", {"{do = 'dig', at = [78, 64, 11], radius = 1}"});
}

TEST(AnimalWeather, InRainFoxesShelterBirdsLandAndButterfliesLeaveUntilItEnds) {
    Sandbox box = field(128,
                        {tree, clear_sky, release("fox", {{20, 20, 4}, {30, 30, 4}}, 2), release("bird", middle, 6),
                         release("butterfly", middle, 5)},
                        "'sky', 'plants'");
    EXPECT_EQ(box.measure("{of = 'animals.sheltered', species = 'fox'}"), 0);
    box.input({rain});
    box.run(1200);
    EXPECT_EQ(box.measure("{of = 'animals.sheltered', species = 'fox', activity = 'resting'}"), 2);
    EXPECT_EQ(box.measure("{of = 'animals.count', species = 'bird', activity = 'resting'}"), 6);
    EXPECT_EQ(doing(box, "away"), 5);
    box.input({clear_sky});
    box.run(10);
    EXPECT_EQ(doing(box, "away") + doing(box, "resting"), 0);
}

TEST(AnimalWeather, AtNightBirdsRoostButterfliesSettleAndFoxesProwl) {
    Sandbox box = field(
        128, {tree, clear_sky, release("fox", middle), release("bird", middle, 6), release("butterfly", middle, 5)},
        "'sky', 'plants'", "sky.hour = 23");
    box.run(1200);
    for (int second = 0; second < 20; ++second) {
        box.run(60);
        ASSERT_EQ(
            box.measure(
                "{of = 'animals.count', species = 'bird', activity = 'resting', box = [[0, 0, 40], [127, 127, 95]]}"),
            6);
        ASSERT_EQ(box.measure("{of = 'animals.count', species = 'butterfly', activity = 'resting'}"), 5);
        ASSERT_EQ(animal_of(box).activity, Activity::roaming);
    }
}

TEST(AnimalWeather, FishRiseInRainAndSinkAtNight) {
    const auto height = [](const std::string& weather, std::string_view hour) {
        Sandbox box = field(
            48,
            {"{do = 'pour', box = [[0, 0, 4], [47, 47, 19]]}", weather, release("fish", {{24, 24, 12}, {24, 24, 12}})},
            "'sky', 'water'", hour);
        box.run(480);
        return real(animal_of(box).position.z);
    };
    EXPECT_NEAR(height(clear_sky, "sky.hour = 12"), 13.6, 2);
    EXPECT_GT(height(rain, "sky.hour = 12"), 17);
    EXPECT_LT(height(clear_sky, "sky.hour = 23"), 8);
}

TEST(AnimalCommands, ReleaseDeclinesWhereAnAnimalCannotLiveAndRemoveTakesTheChosen) {
    Sandbox box = field(128, {release("fox", middle, 2), release("bird", middle, 3)});
    EXPECT_THAT(box.input({release("fish", middle)}).at(0).message, testing::HasSubstr("needs water"));
    box.input({"{do = 'animals.remove', species = 'fox'}"});
    EXPECT_EQ(box.measure("{of = 'animals.count'}"), 3);
    EXPECT_THAT(box.view().read(gaits).ids(), testing::IsEmpty());
}

TEST(AnimalState, ThreadsAndARestoreChangeNothing) {
    const std::string config = "systems = ['animals']\nworld.size = [256, 256, 64]";
    const Commands commands{release("bird", {{0, 0, 0}, {255, 255, 63}}, 700), release("wolf", middle, 3)};
    Sandbox plain(config);
    Sandbox shuffled(config, {.threads = 2, .shuffle_seed = 7});
    plain.build(commands);
    shuffled.build(commands);
    const Snapshot start = shuffled.snapshot();
    shuffled.run(7);
    shuffled.restore(start);
    plain.run(30);
    shuffled.run(30);
    EXPECT_EQ(plain.state_hash(), shuffled.state_hash());
}

TEST(AnimalState, AWorldHoldsNoMoreThanItsAreaAllows) {
    const Box air{{0, 0, 20}, {191, 191, 60}};
    Sandbox box = field(192, {release("bird", air, 100'000)});
    EXPECT_EQ(box.view().read(creatures).ids().size(), 192U * 192 / 64);
    EXPECT_TRUE(box.input({release("bird", air)}).at(0).declined);
}

TEST(AnimalState, TheyStayOverATinyWorldAtAnyScale) {
    for (const char* voxel : {"0.01", "0.05", "1"}) {
        Sandbox box(fmt::format("systems = ['animals', 'water']\nworld = {{size = [3, 1, 40], voxel = {}}}", voxel));
        const Box all{{}, {2, 0, 39}};
        box.build({release("wolf", all, 2), release("bird", all, 2), release("butterfly", all, 2),
                   "{do = 'pour', box = [[0, 0, 0], [2, 0, 19]]}", release("fish", all, 2)});
        box.run(1200);
        EXPECT_EQ(box.view().read(creatures).last_id(), 8U);
        box.view().read(creatures).for_each([&](RowId /*id*/, const Animal& animal) {
            EXPECT_TRUE(all.contains(level(animal.position).cell()) && animal.position.z.raw >= 0) << voxel;
        });
    }
}

TEST(AnimalData, WhatIsWrongIsRefusedWithItsLineAndCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"fox.parts.body.parent = 'brush'", "the skeleton has a loop, body -> brush -> tail -> body"},
        {"fox.parts.head.parent = 'head'", "loop, head -> head"},
        {"fox.parts.head.parent = 'neck'", "\"neck\", which is no part"},
        {"fox.parts.flea = {shapes = []}", "two roots"},
        {"fox.parts.head.shapes = []", "at least one shape"},
        {"fox.parts.head.shapes = [{from = [0, 0, 0], to = [1, 0, 1], colour = 'fur'}]", "a shape is empty"},
        {"fox.parts.head.shapes = [{from = [0, 0, 0], to = [1, 1, 1], colour = 'plaid'}]", "plaid"},
        {"fox.parts.head.parent = 'arm'", "its parent is paired"},
        {"cat = {id = 200, like = 'bird', moves = 'walk', parts = 3}", "give a table"},
        {"fox.coats = []", "list of tables of colours"},
        {"fox.in_rain = 'roost'", "only what can fly can roost"},
        {"fox.speed = -1", "out of range"},
        {"fox.like = 'wolf'", "in a loop"},
        {"fox.like = 'dog'", "no species"},
        {"zebra = {id = 1, like = 'fox'}", "share the id 1"},
    };
    for (const auto& [line, cause] : cases) {
        try {
            const Sandbox box("systems = ['animals']\nworld.size = [8, 8, 8]\n[data.animals.species]\n" + line);
            ADD_FAILURE() << line << " was accepted";
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr(cause));
            EXPECT_EQ(error.origin().line(), 4) << error.origin().to_string() << ": " << error.what();
        }
    }
    EXPECT_THAT(error_of([] { field(8, {}, "", "data.animals.species.bird.moves = 'walk'"); }),
                testing::HasSubstr("two pairs of thighs"));
    EXPECT_THAT(error_of([] { field(8, {}, "", "data.animals.species.fox.parts.forepaw.joint = [0, 3, 7]"); }),
                testing::HasSubstr("straight below the hip"));
}

}  // namespace
}  // namespace retick::animals
