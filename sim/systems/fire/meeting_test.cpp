// Fire as it meets things, water, walls and blasts.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/space/materials.hpp"
#include "sim/space/space.hpp"
#include "sim/systems/fire/fire.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::fire {
namespace {

struct Prop {
    Int3 at;
    /// 1 for a log, and 0 for a creature.
    std::int32_t is_log = 0;
    Fixed scorched;

    static void columns(Columns<Prop>& add) {
        add("at", &Prop::at);
        add("is_log", &Prop::is_log);
        add("scorched", &Prop::scorched);
    }
};
constexpr Table<Prop> props{"yard.props"};

/// A user's system that knows nothing of fire: logs of 6 by 1 by 1 voxels in cells of a half, and creatures.
class Yard final : public System {
public:
    static constexpr SystemInfo info{.name = "yard", .phase = Phase::life, .always_on = true};

    explicit Yard(Setup& setup) {
        setup.owns(props, "");
        const MaterialId wood = setup.shared<Materials>().named("wood").id;
        const auto trunk = std::make_shared<const space::VoxelShape>(space::VoxelShape{
            Box::of_size({12, 2, 2}), Fixed::ratio(1, 2), [wood](Int3 /*cell*/) { return terrain::Voxel{wood}; }});
        const auto describe = [=](const View&, RowId, const Prop& prop) {
            const space::Pose pose{Vec3::corner_of(prop.at)};
            if (prop.is_log == 0) return space::Occupant{.bounds = space::Aabb::of_voxel(prop.at)};
            return space::Occupant{
                .bounds = pose.bounds_of(trunk->bounds()), .pose = pose, .material = wood, .shape = trunk};
        };
        const auto scorch = [](Tick& tick, RowId id, Fixed amount) { tick.write(props).edit(id).scorched = amount; };
        space::publish(setup, props, {.noun = "prop", .describe = describe, .responses = {.heat = scorch}});
        for (const int is_log : {0, 1}) {
            setup.command({is_log != 0 ? "yard.log" : "yard.creature",
                           "",
                           {Parameter::point("at", "")},
                           [is_log](Tick& tick, const Value& arguments) {
                               tick.write(props).insert({arguments["at"].point(), is_log, {}});
                           }});
        }
    }
};

class Scene : public Sandbox {
public:
    Scene(std::string_view systems, Int3 size, const std::vector<std::string>& commands, std::string_view settings = "",
          RunOptions options = {.threads = 1})
        : Sandbox(fmt::format("systems = [{}]\nworld.size = {}\n{}", systems, Value(size).to_string(), settings),
                  std::move(options), built_in_systems_and(system_type<Yard>())) {
        build(commands);
    }

    double of(std::string_view probe) { return measure(fmt::format("{{of = '{}'}}", probe)); }
    double at(std::string_view probe, Int3 voxel) {
        return measure(fmt::format("{{of = '{}', at = {}}}", probe, Value(voxel).to_string()));
    }
    double voxels(std::string_view material) {
        return measure(fmt::format("{{of = 'voxels', material = '{}'}}", material));
    }
    double flames() { return of("fire.burning"); }
    /// The ledger must balance all the while.
    void wait(int seconds) {
        for (int left = 2 * seconds; left > 0; --left) {
            run(30);
            ASSERT_EQ(of("ledger.error"), 0);
        }
    }
};

std::string on_box(std::string_view command, const Box& box, std::string_view more = "") {
    return fmt::format("{{do = '{}', box = {}{}}}", command, Value(box).to_string(), more);
}

std::string laid(const Box& box, std::string_view material) {
    return on_box("fill", box, fmt::format(", material = '{}'", material));
}

std::string body_of(const Box& box, std::string_view material, std::string_view more = "") {
    return on_box("body", box, fmt::format(", material = '{}'{}", material, more));
}

std::string lit(const Box& box) {
    return on_box("ignite", box);
}

constexpr std::string_view with_bodies = "'fire', 'bodies'";
constexpr std::string_view with_all = "'fire', 'bodies', 'collapse', 'water', 'sky'";
constexpr const char* calm = "{do = 'weather', mood = 'clear', wind = [0, 0]}";
constexpr Box cube{{6, 6, 0}, {9, 9, 3}};

TEST(FireOnThings, CreepsAlongABodyAsFastAsAlongTerrain) {
    const Box beam{{0, 2, 0}, {39, 4, 2}};
    Scene terrain(with_bodies, {40, 8, 8}, {laid(beam, "planks"), lit({{0, 0, 0}, {0, 7, 7}})});
    Scene body(with_bodies, {40, 8, 8}, {body_of(beam, "planks"), lit({{0, 0, 0}, {0, 7, 7}})});
    EXPECT_EQ(body.flames(), 7) << "three on top, and two more down each side";
    terrain.wait(10);
    body.wait(10);
    EXPECT_GT(terrain.flames(), 40);
    EXPECT_NEAR(body.flames(), terrain.flames(), terrain.flames() / 4);
}

TEST(FireOnThings, ABodyCharsAndBurnsAwayLayerByLayer) {
    Scene scene(with_bodies, {16, 16, 8}, {body_of(cube, "planks"), lit(cube)}, "fire.pace = 4");
    EXPECT_EQ(scene.flames(), 64 - 2 * 2 * 3);
    scene.wait(4);
    const space::Occupants occupants(scene.view());
    EXPECT_EQ(occupants.all().at(0)->shape->at({0, 0, 3}).material,
              scene.view().shared<Materials>().named("charcoal").id);
    EXPECT_EQ(scene.of("bodies.voxels"), 64);
    scene.wait(20);
    EXPECT_EQ(scene.of("bodies.matter"), 0);
    EXPECT_EQ(scene.flames(), 0);
    EXPECT_TRUE(scene.view().read(things).ids().empty());
    const std::int64_t stepped = scene.counter("fire.things_awake") + scene.counter("fire.leaves_awake");
    scene.wait(1);
    EXPECT_EQ(scene.counter("fire.things_awake") + scene.counter("fire.leaves_awake"), stepped);
}

TEST(FireOnThings, ABeamBurnsThroughAndItsFreeEndFallsAlight) {
    Scene scene(with_bodies, {40, 8, 24},
                {body_of({{0, 3, 18}, {39, 4, 19}}, "planks", ", fixed = true"), lit({{28, 0, 0}, {29, 7, 23}})},
                "fire.pace = 2");
    const auto fallen = [&] { return scene.measure("{of = 'fire.burning', box = [[0, 0, 0], [39, 7, 4]]}"); };
    scene.wait(9);
    EXPECT_EQ(fallen(), 0);
    scene.wait(3);
    EXPECT_GT(fallen(), 8);
}

TEST(FireOnThings, ABurningBodyDroppedOnGrassLightsIt) {
    const Box aloft{{6, 6, 8}, {9, 9, 11}};
    Scene scene(with_bodies, {16, 16, 16}, {laid({{}, {15, 15, 0}}, "grass"), body_of(aloft, "wood"), lit(aloft)});
    scene.wait(15);
    EXPECT_LE(scene.voxels("grass"), 16) << "only what lies under it is spared";
}

TEST(FireOnThings, TerrainBurnsOnAsItFallsAndAfterItHasSettled) {
    for (const std::string_view systems : {"'fire', 'collapse', 'bodies'", "'fire', 'collapse'"}) {
        const Box block{{6, 6, 6}, {8, 8, 7}};
        Scene scene(systems, {16, 16, 12}, {laid({{7, 7, 0}, {7, 7, 5}}, "stone"), laid(block, "wood"), lit(block)});
        const double at_first = scene.flames();
        scene.input({on_box("dig", {{7, 7, 0}, {7, 7, 5}})});
        EXPECT_EQ(scene.voxels("wood"), 0);
        for (int second = 0; second < 12; ++second) {
            EXPECT_NEAR(scene.flames(), at_first, 1) << systems << second;
            scene.wait(1);
        }
        EXPECT_EQ(scene.voxels("wood"), 18);
    }
}

TEST(FireOnThings, AUsersLogCatchesCharsAndPassesTheFireOnWithNoCodeForIt) {
    Scene scene("'fire'", {16, 8, 4},
                {"{do = 'yard.log', at = [4, 3, 0]}", laid({{2, 2, 0}, {3, 4, 1}}, "grass"),
                 laid({{10, 2, 0}, {11, 4, 0}}, "grass"), "{do = 'yard.creature', at = [2, 2, 0]}",
                 "{do = 'yard.creature', at = [2, 7, 0]}", lit({{2, 2, 0}, {3, 4, 1}})});
    scene.wait(2);
    EXPECT_EQ(scene.voxels("grass"), 18);
    EXPECT_NEAR(scene.view().read(props).find(2)->scorched.raw / 65536.0, 0.6, 0.01) << "the flame of grass";
    EXPECT_EQ(scene.view().read(props).find(3)->scorched, Fixed{});
    scene.wait(30);
    EXPECT_EQ(scene.voxels("grass"), 0);
    EXPECT_EQ(scene.flames(), 0);
    const auto cells = scene.view().read(thing_cells).get(scene.view().read(things).ids().at(0));
    EXPECT_EQ(std::ranges::count(cells, air, &ThingCell::material), 48);
}

TEST(FireOnThings, WaterAndRainPutThemOutWithSteam) {
    for (const std::string& dousing : {on_box("pour", {{0, 0, 0}, {15, 15, 5}}),
                                       std::string("{do = 'weather', mood = 'storm', wind = [0, 0], ease = 0}")}) {
        Scene scene(with_all, {16, 16, 24}, {body_of(cube, "planks", ", fixed = true"), calm, lit(cube)},
                    "sky.hour = 0");
        scene.wait(1);
        EXPECT_EQ(scene.of("sky.vapour"), 0);
        scene.input({dousing});
        scene.wait(2);
        EXPECT_GT(scene.at("fire.steam", {8, 8, 20}), 0);
        scene.wait(6);
        EXPECT_EQ(scene.flames(), 0);
        EXPECT_GT(scene.of("sky.vapour"), 0);
    }
}

TEST(FireAndWater, ADousedFloorBoilsWhatItsHeatIsGoodFor) {
    const Box floor{{0, 0, 0}, {15, 15, 0}};
    Scene scene(with_all, {16, 16, 16}, {laid(floor, "planks"), calm, lit(floor)}, "sky.hour = 0");
    scene.wait(2);
    scene.input({on_box("pour", {{0, 0, 1}, {15, 15, 2}})});
    scene.run(4);
    // 0.16 mm over 0.64 m².
    EXPECT_NEAR(scene.of("sky.vapour"), 0.000102, 0.000002);
    EXPECT_EQ(scene.of("ledger.error"), 0);
}

TEST(FireAndWater, ATimberDamBurnsThroughAndLetsItsLakeGo) {
    for (const int thickness : {1, 3}) {
        const Box dam{{12, 0, 0}, {11 + thickness, 7, 7}};
        Scene scene("'fire', 'water', 'collapse'", {48, 8, 12},
                    {laid(dam, "planks"), on_box("pour", {{0, 0, 0}, {11, 7, 5}}), lit(dam)}, "fire.pace = 4");
        const auto lake = [&] { return scene.measure("{of = 'water.depth', at = [2, 4]}"); };
        scene.wait(3 * thickness);
        EXPECT_EQ(lake(), 6);
        scene.wait(8);
        EXPECT_LT(lake(), 3) << thickness;
    }
}

TEST(FireResidue, ACharredPostBearsALightSlabButNotAHeavyOne) {
    // The post's four faces bear 57 voxels.
    for (const int half : {3, 4}) {
        const Box post{{7, 7, 0}, {8, 8, 7}};
        Scene scene("'fire', 'collapse'", {16, 16, 12},
                    {laid(post, "wood"), laid({{8 - half, 8 - half, 8}, {7 + half, 7 + half, 8}}, "stone"), lit(post)},
                    "fire.pace = 10");
        scene.wait(5);
        EXPECT_EQ(scene.measure("{of = 'voxels', box = [[0, 0, 8], [15, 15, 8]]}"), half == 3 ? 36 : 0);
    }
}

TEST(FireAndWalls, NoneCrossesAWallThatIsSealedAlongEdgesOrCorners) {
    for (const int tilt : {0, 1}) {
        std::vector<std::string> commands{laid(Box::of_size({8, 8, 8}), "leaves")};
        int beyond = 0;
        Box::of_size({8, 8, 8}).for_each([&](Int3 at) {
            const int side = at.x + at.y + tilt * at.z - 7;
            if (side == 0) commands.push_back(laid({at, at}, "stone"));
            beyond += side > 0 ? 1 : 0;
        });
        // Each side has air, and so could burn.
        commands.insert(commands.end(), {laid({{0, 0, 1}, {0, 0, 1}}, "air"), lit({{0, 0, 0}, {0, 0, 0}})});
        Scene scene("'fire'", {8, 8, 8}, commands, "fire.pace = 5");
        scene.wait(15);
        EXPECT_EQ(scene.voxels("leaves"), beyond);
    }
}

TEST(FireAndWalls, AStoneBodyInGrassIsAFirebreak) {
    Scene scene(with_bodies, {16, 8, 8},
                {body_of({{8, 0, 0}, {8, 7, 3}}, "stone", ", fixed = true"), laid({{}, {15, 7, 0}}, "grass"),
                 lit({{}, {0, 7, 0}})});
    scene.wait(15);
    EXPECT_EQ(scene.voxels("grass"), 8 * 8);
}

TEST(FireSmoke, GathersUnderARoofOfTerrainOrABody) {
    const Box roof{{0, 0, 18}, {31, 31, 18}};
    for (const std::string& cover : {laid(roof, "stone"), body_of(roof, "stone", ", fixed = true")}) {
        const Box hearth{{12, 12, 0}, {19, 19, 0}};
        Scene scene(with_bodies, {32, 32, 40}, {cover, laid(hearth, "planks"), lit(hearth)});
        scene.wait(3);
        EXPECT_GT(scene.at("fire.smoke", {15, 15, 14}), 0.5);
        EXPECT_EQ(scene.at("fire.smoke", {15, 15, 20}), 0);
    }
}

TEST(FireSmoke, LeavesByANarrowChimneyUnlessThatIsCapped) {
    const Box hearth{{12, 12, 0}, {19, 19, 0}};
    // The bore is two voxels wide, and misses the middles of the cells wherever it is.
    for (const Int3 at : {Int3{8, 9, 0}, Int3{14, 14, 0}, Int3{17, 22, 0}}) {
        const Box stack{at + Int3{-1, -1, 18}, at + Int3{2, 2, 41}};
        const Box cap{at + Int3{-1, -1, 42}, at + Int3{2, 2, 42}};
        const auto smoke_above = [&](const std::string& top) {
            Scene scene(
                with_bodies, {32, 32, 64},
                {laid({{0, 0, 18}, {31, 31, 20}}, "stone"), laid(stack, "stone"),
                 laid({at + Int3{0, 0, 18}, at + Int3{1, 1, 41}}, "air"), top, laid(hearth, "planks"), lit(hearth)});
            scene.wait(3);
            EXPECT_EQ(scene.at("fire.smoke", {28, 4, 28}), 0) << "smoke has come through the roof";
            return scene.at("fire.smoke", at + Int3{0, 0, 46});
        };
        EXPECT_GT(smoke_above(laid(cap, "air")), 0.05);
        EXPECT_EQ(smoke_above(laid(cap, "stone")), 0);
        EXPECT_EQ(smoke_above(body_of(cap, "stone", ", fixed = true")), 0);
    }
}

TEST(FireAndBlasts, ABlastLightsWhatItSeesAndLeavesSmoke) {
    Scene scene(with_bodies, {48, 24, 24},
                {laid({{}, {47, 23, 0}}, "grass"), laid({{30, 0, 0}, {30, 23, 23}}, "metal")},
                "bodies.craters = false");
    scene.input({"{do = 'explode', at = [24, 12, 2], power = 20, radius = 12}"});
    scene.run(6);
    // The ball's radius is 2.2 √20 + 1 voxels.
    EXPECT_EQ(scene.measure("{of = 'fire.burning', box = [[14, 12, 0], [14, 12, 0]]}"), 1);
    EXPECT_EQ(scene.measure("{of = 'fire.burning', box = [[0, 0, 0], [13, 23, 0]]}"), 0);
    EXPECT_EQ(scene.measure("{of = 'fire.burning', box = [[31, 0, 0], [47, 23, 0]]}"), 0);
    EXPECT_GT(scene.at("fire.smoke", {24, 12, 2}), 1);
    scene.wait(1);
    EXPECT_TRUE(scene.view().read(fireballs).ids().empty());
}

TEST(FireAndBlasts, AFuseOfGrassSetsOffExplosiveTerrainAndBodies) {
    const Box charge{{10, 7, 0}, {11, 8, 1}};
    for (const std::string& explosive : {laid(charge, "explosive"), body_of(charge, "explosive")}) {
        Scene scene(with_bodies, {24, 16, 16},
                    {explosive, laid({{4, 7, 0}, {9, 8, 0}}, "grass"), lit({{4, 7, 0}, {4, 8, 0}})});
        scene.wait(1);
        EXPECT_EQ(scene.of("bodies.blasts"), 0);
        scene.wait(8);
        EXPECT_GE(scene.of("bodies.blasts"), 1);
        EXPECT_EQ(scene.voxels("explosive") + scene.of("bodies.voxels"), 0);
    }
}

TEST(FireOnThings, HashesDependOnNoSleepThreadCacheOrRestore) {
    const auto start = [](RunOptions options) {
        return Scene(with_all, {40, 24, 24},
                     {laid({{}, {39, 23, 0}}, "grass"), body_of({{4, 4, 6}, {15, 6, 8}}, "planks"),
                      body_of({{20, 4, 1}, {21, 5, 2}}, "explosive"), "{do = 'yard.log', at = [4, 9, 0]}",
                      laid({{30, 12, 0}, {30, 12, 5}}, "twig"), laid({{28, 10, 6}, {32, 14, 8}}, "wood"),
                      lit({{0, 0, 0}, {39, 12, 12}})},
                     "fire.pace = 6", std::move(options));
    };
    Scene plain = start({.threads = 1});
    Scene other = start({.threads = 2, .sleep = false, .shuffle_seed = 5});
    Scene restored = start({.threads = 1});
    for (int tick = 1; tick <= 330; ++tick) {
        std::vector<std::string> inputs;
        if (tick == 150) inputs = {"{do = 'weather', mood = 'storm', ease = 1}"};
        if (tick % 53 == 0) {
            const Snapshot snapshot = restored.snapshot();
            restored.run(35);
            restored.restore(snapshot);
        }
        if (tick % 17 == 0) restored.drop_caches();
        for (Scene* scene : {&plain, &other, &restored}) scene->input(inputs);
        ASSERT_EQ(other.state_hash(), plain.state_hash()) << tick;
        ASSERT_EQ(restored.state_hash(), plain.state_hash()) << tick;
    }
}

}  // namespace
}  // namespace retick::fire
