#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <utility>

#include "sim/space/heap.hpp"
#include "sim/space/space.hpp"
#include "sim/systems/bodies/bodies.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"
#include "sim/systems/collapse/collapse.hpp"
#include "sim/systems/motion/motion.hpp"

// How bodies, entities and the terrain meet a system that they know nothing of.

namespace retick::bodies {
namespace {

using space::Aabb;
using space::OccupantId;
using space::Space;

struct Log {
    Vec3 low;
    Vec3 size;
    Vec3 velocity;
    std::int32_t mass_g = 0;
    std::int32_t voxels = 0;
    /// 1 if only its lower half is filled, as a shape of half-voxel cells.
    std::int32_t is_tray = 0;

    Aabb bounds() const { return {low, low + size}; }
    static void columns(Columns<Log>& add) {
        add("low", &Log::low);
        add("size", &Log::size);
        add("velocity", &Log::velocity);
        add("mass_g", &Log::mass_g);
        add("voxels", &Log::voxels);
        add("is_tray", &Log::is_tray);
    }
};
constexpr Table<Log> logs{"forester.logs"};
constexpr Account felled{"ledger.felled"};

/// What the test wants done in the next step.
struct Errand {
    explicit Errand(Setup& /*setup*/) {}

    std::shared_ptr<std::function<void(Tick&)>> run = std::make_shared<std::function<void(Tick&)>>();
};

std::optional<space::Occupant> describe_log(const View& view, RowId /*id*/, const Log& log) {
    space::Occupant occupant{.bounds = log.bounds(), .pose = {log.low}, .velocity = log.velocity, .mass_g = log.mass_g};
    if (log.is_tray == 0) return occupant;
    const auto at = [wood = view.shared<Materials>().named("wood").id, depth = log.size.z.floor()](Int3 cell) {
        return terrain::Voxel{cell.z < depth ? wood : air};
    };
    occupant.shape = std::make_shared<space::VoxelShape>(
        space::VoxelShape{Box::of_size((log.size * 2).cell()), Fixed::ratio(1, 2), at});
    return occupant;
}

/// Has logs, which glide with no gravity, and takes the chunks of wood.
class Forester final : public System {
public:
    static constexpr SystemInfo info{.name = "forester", .phase = Phase::life, .always_on = true};

    explicit Forester(Setup& setup) {
        setup.shared<Errand>();
        setup.owns(logs, "");
        setup.books(felled, "timber", "");
        setup.counts("timber", [](const View& view) {
            std::int64_t voxels = 0;
            view.read(logs).for_each([&](RowId /*id*/, const Log& log) { voxels += log.voxels; });
            return voxels;
        });
        const auto push = [](Tick& tick, RowId id, const space::Impulse& impulse) {
            Log& log = tick.write(logs).edit(id);
            log.velocity += impulse.velocity_gain(tick.world(), log.mass_g);
        };
        space::publish(setup, logs, {.noun = "log", .describe = describe_log, .responses = {.push = push}});
        setup.takes<collapse::Detached>(
            {.accepts = [wood = setup.shared<Materials>().named("wood").id](
                            const View&,
                            const collapse::Detached& chunk) { return chunk.voxels[0].voxel.material == wood; },
             .take =
                 [](Tick& tick, const collapse::Detached& chunk) {
                     const auto voxels = static_cast<std::int32_t>(chunk.voxels.size());
                     tick.write(logs).insert(
                         {Aabb::of(chunk.bounds).low, Aabb::of(chunk.bounds).size(), {}, 0, voxels});
                     tick.receive(felled, voxels);
                 }});
    }

    void step(Tick& tick) const override {
        for (const RowId id : tick.read(logs).ids()) {
            Log log = *tick.read(logs).find(id);
            log.low += log.velocity;
            tick.write(logs).set(id, log);
        }
        if (const auto errand = std::exchange(*tick.shared<Errand>().run, {})) errand(tick);
    }
};

struct Clearing : Sandbox {
    explicit Clearing(const std::string& config)
        : Sandbox("world.size = [96, 32, 64]\n" + config, {.threads = 1},
                  built_in_systems_and(system_type<Forester>())) {}

    void act(std::function<void(Tick&)> errand) {
        *view().shared<Errand>().run = std::move(errand);
        run(1);
    }
    void add(const Box& box, int mass_g = 0, Vec3 velocity = {}, int is_tray = 0) {
        act([&](Tick& tick) {
            tick.write(logs).insert({Aabb::of(box).low, Aabb::of(box).size(), velocity, mass_g, 0, is_tray});
        });
    }
    const Log& log(RowId id = 1) const { return *view().read(logs).find(id); }
    double ledger_error() { return measure("{of = 'ledger.error'}"); }
};

double number_of(Fixed value) {
    return static_cast<double>(value.raw) / Fixed::unit;
}

constexpr const char* only_bodies = "systems = ['bodies']\nbodies.fracture = false\n";
constexpr const char* weightless = "systems = ['bodies']\nbodies.fracture = false\nworld.gravity = 0\n";
/// Of 64 voxels, which weigh 4.8 kg in wood.
constexpr Box cube_box{{20, 10, 20}, {23, 13, 23}};
constexpr OccupantId first_body = OccupantId::of(body_table, 1);

TEST(BodiesAsOccupants, ShowTheirPoseShapeMassAndVelocity) {
    Clearing box(weightless);
    box.build({block("a", {{20, 10, 20}, {27, 11, 21}}, "wood", ", rotation = [0, 0, 90], velocity = [3, 0, 0]")});
    const Space space(box.view());
    const space::Occupant& body = *space.occupants().find(first_body);
    EXPECT_EQ(space.occupants().noun_of(first_body), "body");
    EXPECT_EQ(body.mass_g, 2400);
    EXPECT_NEAR(number_of(body.velocity.x), 1, 1e-3);
    EXPECT_NEAR(number_of(body.bounds.size().y), 8, 1e-3);
    EXPECT_TRUE(body.contains(Vec3::centre_of({23, 14, 20})));
    const auto hit = space.raycast({Vec3::centre_of({0, 14, 20}), Vec3::centre_of({60, 14, 20})});
    ASSERT_TRUE(hit);
    EXPECT_NEAR(number_of(hit->point.x), 23, 1e-2);
}

TEST(BodiesAsOccupants, AnImpulseGivesItsMomentumAndItsMoment) {
    Clearing box(weightless);
    box.build({block("a", cube_box, "wood")});
    box.run(40);
    ASSERT_EQ(of_body(box, "awake"), 0);
    box.act([](Tick& tick) { Space(tick).push(first_body, Vec3::corner_of({0, 0, 12})); });
    EXPECT_NEAR(of_body(box, "velocity_z"), 12 / 4.8, 1e-4);
    EXPECT_NEAR(of_body(box, "spin"), 0, 1e-3);
    box.act([](Tick& tick) {
        const Vec3 middle = Space(tick).occupants().find(first_body)->bounds.middle();
        tick.send(space::Impulse{first_body, middle + Vec3::corner_of({2, 0, 0}), Vec3::corner_of({0, 1, 0})});
    });
    // 1 N·s at 0.1 m, on a cube whose inertia is m s² / 6.
    EXPECT_NEAR(of_body(box, "spin"), 0.1 / (4.8 * 0.2 * 0.2 / 6), 0.01);
}

TEST(BodiesAsOccupants, AnImpulseBreaksAPaneAsAPushDoes) {
    for (const auto& [newton_seconds, breaks] : {std::pair{1, false}, {200, true}}) {
        Clearing box("systems = ['bodies']\nworld.gravity = 0\n");
        box.build({block("a", {{10, 5, 5}, {10, 24, 24}}, "glass")});
        const Vec3 impulse = Vec3::corner_of({newton_seconds, 0, 0});
        box.act([&](Tick& tick) { Space(tick).push(first_body, impulse); });
        box.run(2);
        EXPECT_EQ(of_all(box, "broken") > 0, breaks) << newton_seconds;
    }
}

TEST(BodiesAndOthers, ABodySleepsOnALogAndFallsWhenThatGoes) {
    for (const int mass_g : {0, 500}) {
        for (const int is_tray : {0, 1}) {
            SCOPED_TRACE(fmt::format("{} g, tray {}", mass_g, is_tray));
            Clearing box(only_bodies);
            box.build({block("a", cube_box, "concrete")});
            box.add({{16, 6, 6}, {27, 17, 11}}, mass_g, {}, is_tray);
            box.run(90);
            EXPECT_NEAR(of_body(box, "z"), (is_tray != 0 ? 9 : 12) + 2, 0.02);
            EXPECT_EQ(of_body(box, "awake"), 0);
            box.drop_caches();
            const std::uint64_t asleep = box.state_hash();
            box.run(5);
            EXPECT_EQ(box.state_hash(), asleep);
            box.act([](Tick& tick) { tick.write(logs).erase(1); });
            box.run(60);
            EXPECT_NEAR(of_body(box, "z"), 2, 0.02);
            EXPECT_TRUE(box.view().read(support_table).ids().empty());
        }
    }
}

TEST(BodiesAndOthers, ACollisionWithALogConservesMomentum) {
    Clearing box(weightless);
    box.build({block("a", cube_box, "wood", ", velocity = [3, 0, 0]")});
    box.add({{30, 8, 18}, {33, 15, 25}}, 2400);
    box.run(15);
    // A voxel a tick is 3 m/s. With wood's elasticity of 0.3, the log leaves at 1.3 × 2/3 of the body's speed.
    const double log_speed = number_of(box.log().velocity.x) * 3;
    EXPECT_NEAR(log_speed, 2.6, 0.05);
    EXPECT_NEAR(4.8 * of_body(box, "velocity_x") + 2.4 * log_speed, 4.8 * 3, 0.01);
}

TEST(BodiesAndOthers, AMovingLogWakesAndShovesABodyAndCarriesOne) {
    Clearing box(only_bodies);
    box.build({block("a", {{30, 10, 0}, {33, 13, 3}}, "concrete")});
    box.run(60);
    ASSERT_EQ(of_body(box, "awake"), 0);
    box.add({{10, 6, 0}, {21, 17, 5}}, 0, {Fixed::ratio(1, 4), {}, {}});
    box.input({block("rider", {{14, 10, 6}, {17, 13, 7}}, "concrete")});
    box.run(120);
    EXPECT_NEAR(of_body(box, "x"), number_of(box.log().bounds().high.x) + 2, 0.3);
    EXPECT_NEAR(of_body(box, "velocity_x", "rider"), 0.75, 0.01);
    EXPECT_NEAR(of_body(box, "z", "rider"), 7, 0.02);
}

TEST(BodiesAndOthers, ABlastReachesEverySystemOnce) {
    const auto speeds = [](bool by_command) {
        Clearing box(weightless);
        box.build({block("a", cube_box, "metal")});
        box.add({{39, 11, 21}, {41, 13, 23}}, 3000);
        if (by_command) {
            box.input({"{do = 'explode', at = [30, 12, 22], power = 30, radius = 20}"});
        } else {
            box.act([](Tick& tick) { Space(tick).blast(Vec3::centre_of({30, 12, 22}), Fixed::whole(20), 30); });
        }
        box.run(2);
        EXPECT_EQ(of_all(box, "blasts"), 1);
        return std::pair(of_body(box, "velocity_x"), number_of(box.log().velocity.x) * 3);
    };
    const auto [body, log] = speeds(true);
    EXPECT_LT(body, -1);
    // Nine faces at ten voxels catch 2.7 N·s.
    EXPECT_NEAR(log, 2.7 / 3, 1e-3);
    EXPECT_NEAR(speeds(false).first, body, 1e-6);
    EXPECT_NEAR(speeds(false).second, log, 1e-3);
}

TEST(EntitiesAndOthers, StandOnAndStopAtLogsAndBodies) {
    Clearing box("systems = ['motion', 'bodies']");
    box.build({block("wall", {{60, 0, 0}, {63, 31, 19}}, "stone", ", fixed = true"),
               "{do = 'entity', kind = 'person', at = [12, 16, 14], player = 1}"});
    box.add({{4, 8, 0}, {23, 23, 9}});
    box.run(30);
    EXPECT_EQ(box.measure("{of = 'entity.z', id = 1}"), 10);
    EXPECT_TRUE(Space(box.view()).occupants().find(OccupantId::of(motion::entities, 1))->is_player);
    box.input({"{do = 'walk', player = 1, direction = [1, 0]}"});
    box.run(150);
    EXPECT_NEAR(box.measure("{of = 'entity.x', id = 1}"), 60 - 4, 0.01);
    EXPECT_EQ(box.measure("{of = 'entity.z', id = 1}"), 0);
}

TEST(EntitiesAndOthers, APersonPushesALightBodyButNotAHeavyOne) {
    const auto travel = [](const Box& filled, const char* material) {
        Clearing box("systems = ['motion', 'bodies']\nbodies.fracture = false");
        box.build({block("a", filled, material), "{do = 'entity', kind = 'person', at = [12, 16, 0], player = 1}"});
        const double start = of_body(box, "x");
        box.input({"{do = 'walk', player = 1, direction = [1, 0]}"});
        box.run(70);
        EXPECT_LT(box.measure("{of = 'entity.x', id = 1}") + 4, of_body(box, "x") - filled.size().x / 2.0 + 1);
        return of_body(box, "x") - start;
    };
    EXPECT_GT(travel({{24, 12, 0}, {33, 20, 4}}, "wood"), 10);
    // 1.5 t on a friction of 0.7 is far more than a person's 1,400 N.
    EXPECT_LT(travel({{24, 4, 0}, {47, 28, 16}}, "concrete"), 0.3);
}

TEST(EntitiesAndOthers, ALogThatLiftsAPersonToACeilingStopsOrCrushesThem) {
    for (const int mass_g : {0, 200'000}) {
        Clearing box("systems = ['motion']");
        box.build({"{do = 'fill', box = [[0, 0, 44], [31, 31, 45]], material = 'stone'}",
                   "{do = 'entity', kind = 'person', at = [12, 16, 5]}"});
        box.add({{4, 8, 0}, {23, 23, 3}}, mass_g, Vec3::along(2, Fixed::ratio(1, 8)));
        box.run(90);
        ASSERT_EQ(box.measure("{of = 'entities'}"), mass_g > 0 ? 1 : 0);
        if (mass_g == 0) continue;
        // A person is 34 voxels tall.
        EXPECT_NEAR(box.measure("{of = 'entity.z', id = 1}"), 44 - 34, 0.01);
        EXPECT_NEAR(number_of(box.log().bounds().high.z), 44 - 34, 0.2);
    }
}

TEST(EntitiesAndOthers, AnImpulseGivesItsMomentum) {
    Clearing box("systems = ['motion']\nworld.gravity = 0");
    box.build({"{do = 'entity', kind = 'crate', at = [20, 16, 20]}"});
    box.act([](Tick& tick) { Space(tick).push(OccupantId::of(motion::entities, 1), Vec3::corner_of({30, 0, 0})); });
    EXPECT_NEAR(box.measure("{of = 'entity.speed', id = 1}"), 30.0 / 20, 1e-4);
}

std::string column_of(int x, const char* material) {
    return fmt::format("{{do = 'fill', box = [[{0}, 5, 0], [{0}, 5, 9]], material = '{1}'}}", x, material);
}

TEST(Chunks, GoToTheTakerThatWantsThemAndComeBackAsTerrain) {
    Clearing box("systems = ['collapse', 'bodies']");
    box.build({column_of(5, "wood"), column_of(15, "stone")});
    box.act([](Tick& tick) {
        const Space space(tick);
        for (const int x : {5, 15}) space.fill({{x, 5, 2}, {x, 5, 2}}, {air});
    });
    box.run(1);
    EXPECT_EQ(box.log().voxels, 7);
    EXPECT_EQ(of_all(box, "voxels"), 7);
    EXPECT_EQ(box.ledger_error(), 0);
    box.act([](Tick& tick) {
        space::Heap heap(tick, space::VoxelFilter::solid);
        for (int voxel = 0; voxel < 7; ++voxel)
            heap.lay(*heap.free_above({40, 5, 0}), {tick.shared<Materials>().named("planks").id});
        tick.write(logs).erase(1);
        std::move(heap).hand_over(tick, felled);
    });
    EXPECT_EQ(box.measure("{of = 'terrain.height', at = [40, 5]}"), 7);
    EXPECT_EQ(box.view().read(felled), 0);
    EXPECT_EQ(box.ledger_error(), 0);
}

TEST(Chunks, AreCutLooseOnRequestAndStayIfNobodyTakesThem) {
    Clearing box("");
    box.build({column_of(5, "wood"), column_of(15, "stone")});
    *box.view().shared<Errand>().run = [](Tick& tick) {
        Space(tick).loosen({{5, 5, 9}, {5, 5, 8}, {5, 5, 8}, {5, 5, 3}, {15, 5, 9}, {9, 9, 9}, {-1, 0, 0}});
    };
    const std::vector<Notice> notices = box.input({});
    ASSERT_EQ(notices.size(), 1);
    EXPECT_THAT(notices[0].message, testing::HasSubstr("no system takes the 1 voxels"));
    EXPECT_EQ(box.log(1).voxels, 1);
    EXPECT_EQ(box.log(2).voxels, 2);
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'wood'}"), 7);
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'stone'}"), 10);
    EXPECT_EQ(box.ledger_error(), 0);
}

TEST(BodiesSlots, AreUsedAgainAndAStaleIdFindsNothing) {
    Clearing box(weightless);
    box.build({block("a", cube_box, "wood")});
    box.input({"{do = 'delete', body = 'a'}"});
    // The table's first record holds the last id that it gave out.
    Field& table = *box.state().find(body_table);
    const std::uint32_t slots = table.layout().slots();
    table.info().columns[0].store(table.edit(0), slots - 1);
    box.input({block("b", {{20, 10, 20}, {21, 11, 21}}, "wood")});
    EXPECT_EQ(body_named(box.view(), "B"), slots + 1);
    EXPECT_NEAR(of_body(box, "mass", "b"), 0.6, 1e-6);
    box.act([](Tick& tick) { Space(tick).push(first_body, Vec3::corner_of({1, 0, 0})); });
    EXPECT_EQ(Space(box.view()).occupants().find(first_body), nullptr);
    EXPECT_EQ(of_body(box, "speed", "b"), 0);
}

TEST(Likeness, GivesAMaterialTheSubstanceSupportAndCapacityOfAnother) {
    Clearing box(
        "systems = ['bodies', 'collapse', 'motion']\n"
        "data.materials.oak = {id = 200, like = 'wood'}\n"
        "data.materials.reed = {id = 201, like = 'grass'}\n"
        "data.materials.ice = {id = 202, like = 'glass'}");
    box.build({block("a", cube_box, "oak"), column_of(5, "soil"),
               "{do = 'fill', box = [[5, 5, 10], [5, 5, 12]], material = 'reed'}"});
    EXPECT_NEAR(of_body(box, "mass"), 4.8, 1e-6);
    const auto& kinds = box.view().shared<motion::Kinds>();
    EXPECT_EQ(kinds.capacity_g(202), 5000);
    box.input({"{do = 'dig', box = [[5, 5, 9], [5, 5, 9]]}"});
    EXPECT_EQ(box.measure("{of = 'voxels', material = 'reed'}"), 0);
}

}  // namespace
}  // namespace retick::bodies
