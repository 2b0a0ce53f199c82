#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/space/materials.hpp"
#include "sim/systems/fire/fire.hpp"
#include "sim/systems/fire/glow.hpp"
#include "sim/systems/fire/system.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick::fire {
namespace {

Sandbox world_of(Int3 size, std::string_view settings = "", RunOptions options = {.threads = 1}) {
    return Sandbox(
        fmt::format("systems = ['water', 'sky', 'fire']\nworld.size = {}\n{}", Value(size).to_string(), settings),
        std::move(options));
}

std::string fill(const Box& box, std::string_view material) {
    return fmt::format("{{do = 'fill', box = {}, material = '{}'}}", Value(box).to_string(), material);
}

std::string ignite(const Box& box) {
    return fmt::format("{{do = 'ignite', box = {}}}", Value(box).to_string());
}

std::string ignite(Int3 voxel) {
    return fmt::format("{{do = 'ignite', at = {}}}", Value(voxel).to_string());
}

std::string wind(double east) {
    return fmt::format("{{do = 'weather', mood = 'clear', wind = [{}, 0]}}", east);
}

/// Grass on turf, with more commands after it.
void build_meadow(Sandbox& box, std::vector<std::string> commands) {
    const Int3 far = box.view().world().bounds().high;
    commands.insert(commands.begin(),
                    {fill({{}, {far.x, far.y, 0}}, "turf"), fill({{0, 0, 1}, {far.x, far.y, 1}}, "grass")});
    box.build(commands);
}

double burning(Sandbox& box) {
    return box.measure("{of = 'fire.burning'}");
}

double count(Sandbox& box, std::string_view material) {
    return box.measure(fmt::format("{{of = 'voxels', material = '{}'}}", material));
}

Box bounds_of_flames(const Sandbox& box) {
    Box bounds;
    Flames(box.view()).for_each([&](Int3 voxel, int /*flame*/) { bounds = bounds.joined({voxel, voxel}); });
    return bounds;
}

struct Speeds {
    double downwind = 0;
    double upwind = 0;
};

/// In cm/s, over the first 20 s at 5 cm voxels, and as many voxels' worth at another size.
Speeds speeds_of(double wind_speed, const Box& lit, int voxel_cm = 5) {
    Sandbox box = world_of({200, 48, 4}, fmt::format("world.voxel = {}", voxel_cm / 100.0));
    build_meadow(box, {wind(wind_speed), ignite(lit)});
    const int seconds = 4 * voxel_cm;
    box.run(seconds * 60);
    const Box flames = bounds_of_flames(box);
    return {1.0 * (flames.high.x - lit.high.x) * voxel_cm / seconds,
            1.0 * (lit.low.x - flames.low.x) * voxel_cm / seconds};
}

constexpr Box point{{60, 24, 1}, {60, 24, 1}};
constexpr Box line{{60, 0, 1}, {60, 47, 1}};

TEST(FireSpread, GrassRunsDownwindAt16CentimetresASecondAndSlowerUpwind) {
    for (const Speeds speeds : {speeds_of(3, point), speeds_of(3, line), speeds_of(3, line, 20)}) {
        EXPECT_NEAR(speeds.downwind, 16, 4);
        EXPECT_GT(speeds.upwind, 0);
        EXPECT_LT(speeds.upwind, speeds.downwind / 2);
    }
}

TEST(FireSpread, ACalmFavoursNoSideAndAGaleStopsItUpwind) {
    const Speeds calm = speeds_of(0, line);
    EXPECT_NEAR(calm.downwind, calm.upwind, 1);
    const Speeds gale = speeds_of(10, line);
    EXPECT_GT(gale.downwind, 2 * calm.downwind);
    EXPECT_LE(gale.upwind, 0);
}

bool crosses_fuel_bed(double density, int seed) {
    constexpr int side = 256;
    Sandbox box(
        fmt::format("systems = ['fire']\nworld.size = [{0}, {0}, 1]\nfire.contact = 'faces'\n"
                    "data.fuels.grass = {{flammability = 1000, burns = 0.05}}",
                    side));
    box.build();
    const Grid3<MaterialId>::Writer bed(*box.state().find(terrain::material));
    const MaterialId grass = box.view().shared<Materials>().named("grass").id;
    const Random random(seed, "fuel bed");
    box.view().world().bounds().for_each([&](Int3 at) {
        if (random.at(at).below(1000) < density * 1000) bed.set(at, grass);
    });
    const std::string far_edge = fmt::format("{{of = 'voxels', box = [[{0}, 0, 0], [{0}, {0}, 0]]}}", side - 1);
    const double at_first = box.measure(far_edge);
    box.input({ignite({{}, {0, side - 1, 0}})});
    while (burning(box) > 0) box.run(120);
    return box.measure(far_edge) < at_first;
}

TEST(FireSpread, CrossesARandomBedOnlyAboveThePercolationThreshold) {
    for (const int seed : {1, 2, 3}) {
        EXPECT_TRUE(crosses_fuel_bed(0.65, seed));
        EXPECT_FALSE(crosses_fuel_bed(0.54, seed));
    }
}

TEST(FireSpread, ClimbsFasterThanItDescends) {
    Sandbox box = world_of({3, 3, 100});
    box.build({fill({{1, 1, 0}, {1, 1, 99}}, "leaves"), wind(0), ignite(Int3{1, 1, 30})});
    box.run(15 * 60);
    const Box flames = bounds_of_flames(box);
    EXPECT_LT(flames.low.z, 30);
    EXPECT_GT(flames.high.z - 30, 2 * (30 - flames.low.z));
}

TEST(FireSpread, StopsAtAFirebreak) {
    Sandbox box = world_of({30, 8, 4});
    build_meadow(box, {wind(3), fill({{14, 0, 1}, {15, 7, 1}}, "air"), ignite(Int3{2, 4, 1})});
    box.run(20 * 60);
    EXPECT_EQ(burning(box), 0);
    EXPECT_EQ(count(box, "grass"), 14 * 8);
}

TEST(FireResidue, GrassVanishesTurfIsScorchedAndThenAllSleeps) {
    Sandbox box = world_of({13, 11, 9});
    build_meadow(box, {wind(0), ignite(Int3{6, 5, 1})});
    box.run(60 * 60);
    EXPECT_EQ(count(box, "grass"), 0);
    EXPECT_EQ(count(box, "scorched_earth"), 13 * 11);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    const std::int64_t stepped = box.counter("fire.leaves_awake") + box.counter("fire.smoke_leaves_awake");
    box.run(60);
    EXPECT_EQ(box.counter("fire.leaves_awake") + box.counter("fire.smoke_leaves_awake"), stepped);
}

TEST(FireResidue, OnlyWoodThatTouchesAirBecomesCharcoal) {
    for (const char* material : {"wood", "planks", "birch_bark"}) {
        Sandbox box = world_of({9, 9, 9});
        box.build({fill({{2, 2, 2}, {6, 6, 6}}, material), wind(0), ignite({{2, 2, 2}, {6, 6, 2}})});
        box.run(90 * 60);
        EXPECT_EQ(count(box, material), 3 * 3 * 3);
        EXPECT_EQ(count(box, "charcoal"), 5 * 5 * 5 - 3 * 3 * 3);
    }
}

TEST(FireResidue, ACrownLeavesACharredSkeleton) {
    Sandbox box = world_of({9, 9, 9});
    box.build(
        {fill({{2, 2, 2}, {6, 6, 6}}, "leaves"), fill({{4, 4, 2}, {4, 4, 6}}, "twig"), wind(0), ignite(Int3{2, 2, 2})});
    box.run(60 * 60);
    EXPECT_EQ(count(box, "charred_twig"), 5);
    EXPECT_EQ(box.measure("{of = 'voxels'}"), 5);
}

TEST(FireDousing, WaterPutsItOutAndLeavesTheFuelHalfBurnt) {
    Sandbox box = world_of({8, 8, 8});
    box.build({fill({{3, 3, 0}, {3, 3, 0}}, "planks"), wind(0), ignite(Int3{3, 3, 0})});
    box.run(10 * 60);
    EXPECT_EQ(burning(box), 1);
    box.input({"{do = 'pour', box = [[0, 0, 0], [7, 7, 0]], level = 0.5}"});
    box.run(2);
    EXPECT_EQ(burning(box), 0);
    EXPECT_EQ(box.input({ignite(Int3{3, 3, 0})}).size(), 1) << "it is declined";

    box.input({"{do = 'drain', box = [[0, 0, 0], [7, 7, 7]]}", ignite(Int3{3, 3, 0})});
    box.run(5 * 60);
    EXPECT_EQ(count(box, "charcoal"), 1) << "only 4 of its 14 seconds were left";
}

TEST(FireDousing, RainPutsItOutExceptUnderARoof) {
    Sandbox box = world_of({64, 16, 12});
    build_meadow(box,
                 {wind(0), fill({{32, 0, 10}, {63, 15, 10}}, "turf"), ignite(Int3{12, 8, 1}), ignite(Int3{50, 8, 1})});
    box.run(2 * 60);
    box.input({"{do = 'weather', mood = 'storm', wind = [0, 0], ease = 0}"});
    box.run(7 * 60);
    EXPECT_GE(bounds_of_flames(box).low.x, 32);
    EXPECT_GT(box.measure("{of = 'voxels', material = 'grass', box = [[0, 0, 1], [31, 15, 1]]}"), 32 * 16 - 30);
    EXPECT_GT(burning(box), 50);
}

TEST(FireCommand, LightsOnlyWhatCanBurn) {
    Sandbox box = world_of({16, 16, 4});
    build_meadow(box, {fill({{0, 0, 1}, {0, 0, 1}}, "stone")});
    for (const Int3 voxel : {Int3{0, 0, 1}, Int3{5, 5, 3}, Int3{5, 5, 0}})
        EXPECT_EQ(box.input({ignite(voxel)}).size(), 1);
    EXPECT_EQ(burning(box), 0);
    EXPECT_TRUE(box.input({"{do = 'ignite', at = [8, 8, 1], radius = 2}"}).empty());
    EXPECT_EQ(burning(box), 13);
    EXPECT_EQ(box.measure("{of = 'fire.burning', box = [[0, 0, 0], [7, 15, 3]]}"), 4);
    EXPECT_EQ(Flames(box.view()).nearest({14, 8, 1}, 4), (Int3{10, 8, 1}));
    EXPECT_EQ(Flames(box.view()).nearest({14, 8, 1}, 3), std::nullopt);

    box.input({"{do = 'dig', box = [[0, 0, 1], [15, 15, 1]]}"});
    box.run(2);
    EXPECT_EQ(burning(box), 0);
}

TEST(FireSmoke, RisesDriftsDownwindAndThins) {
    Sandbox box = world_of({128, 24, 64});
    box.build({fill({{32, 8, 0}, {39, 15, 0}}, "grass"), wind(1.6), ignite({{32, 8, 0}, {39, 15, 0}})});
    box.run(3 * 60);
    const auto smoke_at = [&](Int3 voxel) { return Flames(box.view()).smoke_at(voxel).raw; };
    // It rises 1 m in every 2 m that it drifts.
    EXPECT_GT(smoke_at({84, 12, 28}), 4 * smoke_at({84, 12, 4}));
    EXPECT_GT(smoke_at({52, 12, 12}), smoke_at({84, 12, 28}));
    EXPECT_EQ(smoke_at({20, 12, 12}), 0);
    box.run(20 * 60);
    EXPECT_TRUE(box.view().read(smoke).field().stored_chunks().empty());
}

/// Stands in for fire, to read its settings.
struct RulesReader final : System {
    static constexpr SystemInfo info = FireSystem::info;
    explicit RulesReader(Setup& setup) { setup.shared<Rules>(); }
};

/// Random flames in a leaf at the origin and in those around it. Half are embers.
std::uint8_t flame_in(int trial, Int3 voxel) {
    const Random random = Random(trial, "flames").at(voxel);
    if (random.below(2 << trial % 9) != 0) return 0;
    return random.with(1).below(2) == 0 ? embers : static_cast<std::uint8_t>(random.with(2).between(1, full_flame));
}

TEST(FireGlow, AgreesWithAPlainSumOverTheNeighbours) {
    const Sandbox box("systems = ['fire']\nworld.size = [1, 1, 1]", {.threads = 1},
                      {built_in_systems().front(), system_type<RulesReader>()});
    const Draught draught(box.view().shared<Rules>(), {Fixed::whole(3), Fixed::whole(-1), {}});
    const Box leaf = Box::of_size({leaf_side, leaf_side, leaf_side});
    for (int trial = 0; trial < 18; ++trial) {
        Glow glow;
        neighbourhood.for_each([&](Int3 way) {
            std::array<std::uint8_t, leaf_cells> flames{};
            leaf.for_each([&](Int3 at) { flames[Layout::index_in_leaf(at)] = flame_in(trial, at - way * leaf_side); });
            if (const Blaze blaze(flames); blaze.reaches(way)) glow.add(blaze, way);
        });
        std::vector<int> near;
        std::vector<int> plainly_near;
        for_each_set(glow.near_flames(), [&](int index) { near.push_back(index); });
        leaf.for_each([&](Int3 at) {
            std::int32_t falling = 0;
            int strongest = 0;
            neighbourhood.for_each([&](Int3 way) {
                const int strength = std::max(0, flame_in(trial, at - way) - embers);
                falling += strength * draught.weight(way);
                strongest = std::max(strongest, strength);
            });
            ASSERT_EQ(glow.falling_on(at, draught), falling) << trial;
            if (strongest > 0) plainly_near.push_back(Layout::index_in_leaf(at));
        });
        ASSERT_EQ(near, plainly_near) << trial;
    }
}

TEST(FireAndSky, HashesDependOnNoSleepThreadCacheOrRestore) {
    const auto start = [](RunOptions options) {
        Sandbox box = world_of({70, 41, 27}, "sky = {minute = 0.02, hour = 11}", std::move(options));
        build_meadow(box, {fill({{40, 5, 0}, {60, 30, 1}}, "air"), "{do = 'pour', box = [[40, 5, 0], [60, 30, 0]]}",
                           fill({{20, 10, 2}, {27, 17, 12}}, "leaves"), wind(2), ignite({{18, 0, 1}, {18, 40, 1}})});
        return box;
    };
    Sandbox plain = start({.threads = 1});
    Sandbox other = start({.threads = 2, .sleep = false, .shuffle_seed = 5});
    Sandbox restored = start({.threads = 1});
    for (int tick = 1; tick <= 720; ++tick) {
        std::vector<std::string> inputs;
        if (tick == 400)
            inputs = {"{do = 'weather', mood = 'storm', ease = 1}", "{do = 'dig', at = [30, 32, 1], radius = 4}"};
        if (tick % 97 == 0) {
            const Snapshot snapshot = restored.snapshot();
            restored.run(70);
            restored.restore(snapshot);
        }
        if (tick % 7 == 0) restored.drop_caches();
        for (Sandbox* box : {&plain, &other, &restored}) box->input(inputs);
        ASSERT_EQ(other.state_hash(), plain.state_hash()) << tick;
        ASSERT_EQ(restored.state_hash(), plain.state_hash()) << tick;
    }
}

}  // namespace
}  // namespace retick::fire
