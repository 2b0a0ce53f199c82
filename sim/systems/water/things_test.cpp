// What things and blasts do to water, with blocks of a system that water has never heard of.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "sim/space/materials.hpp"
#include "sim/space/space.hpp"
#include "sim/systems/water/testing/scenes.hpp"

namespace retick::water {
namespace {

struct Block {
    Vec3 low;
    Vec3 size;
    Vec3 velocity;
    /// Beside that of water; 0 if nothing can move it.
    Fixed density;
    /// It moves for so many more ticks.
    std::int32_t ticks = 0;

    static void columns(Columns<Block>& add) {
        add("low", &Block::low);
        add("size", &Block::size);
        add("velocity", &Block::velocity);
        add("density", &Block::density);
        add("ticks", &Block::ticks);
    }
};

constexpr Table<Block> blocks{"quarry.blocks"};

/// Its blocks go where they are told, and feel nothing. Those under a voxel are debris, which is not solid.
struct Quarry final : System {
    static constexpr SystemInfo info{.name = "quarry", .phase = Phase::motion, .always_on = true};

    explicit Quarry(Setup& setup) {
        setup.owns(blocks, "Blocks");
        const MaterialId stone = setup.shared<Materials>().named("stone").id;
        const auto describe = [stone](const View&, RowId, const Block& block) {
            constexpr int grams_per_voxel = 125;
            const Fixed voxels = block.size.x * block.size.y * block.size.z * block.density;
            return space::Occupant{.bounds = {block.low, block.low + block.size},
                                   .velocity = block.ticks > 0 ? block.velocity : Vec3{},
                                   .mass_g = std::int64_t{voxels.raw} * grams_per_voxel / Fixed::unit,
                                   .material = stone,
                                   .is_solid = block.size.x >= Fixed::whole(1)};
        };
        space::publish(setup, blocks, {.noun = "block", .describe = describe});
        setup.command({"quarry.blast",
                       "Sets off a blast",
                       {Parameter::point("at", "where"), Parameter::number("power", 0, 1'000'000, "N s", "how hard")},
                       [](Tick& tick, const Value& arguments) {
                           tick.send(space::Blast{Vec3::centre_of(arguments["at"].point()), Fixed::whole(12),
                                                  arguments["power"].number()});
                       }});
    }

    void step(Tick& tick) const override {
        const auto table = tick.write(blocks);
        for (const RowId id : table.ids()) {
            if (table.find(id)->ticks == 0) continue;
            Block& block = table.edit(id);
            block.low += block.velocity;
            --block.ticks;
        }
    }
};

Sandbox with_quarry(Int3 size, RunOptions options = {.threads = 1}) {
    return Sandbox(water_config(size), std::move(options), built_in_systems_and(system_type<Quarry>()));
}

Table<Block>::Writer blocks_of(Sandbox& box) {
    return Table<Block>::Writer(*box.state().find(blocks));
}

RowId put_block(Sandbox& box, const Box& voxels, double density) {
    return blocks_of(box).insert({Vec3::corner_of(voxels.low),
                                  Vec3::of(voxels.size()),
                                  {},
                                  Fixed::from_raw(std::lround(density * Fixed::unit))});
}

void move_block(Sandbox& box, RowId id, Int3 way, int ticks) {
    Block& block = blocks_of(box).edit(id);
    block.velocity = Vec3::of(way) / ticks;
    block.ticks = ticks;
}

double litres_in(Sandbox& box, const Box& voxels) {
    return 1000 * box.measure(fmt::format("{{of = 'water.volume', box = {}}}", Value(voxels).to_string()));
}

double surface_felt(const Sandbox& box, Int3 voxel) {
    return space::Media(box.view()).water().pool_at(voxel).surface / 65536.0;
}

TEST(WaterThings, RubbleRaisesTheLevelAndChipsCostNothing) {
    for (const int quarters : {2, 3}) {
        Sandbox box = with_quarry({8, 8, 12});
        box.build({pour({{0, 0, 0}, {7, 7, 5}})});
        Box::of_size({8, 8, 1}).for_each([&](Int3 at) {
            blocks_of(box).insert({Vec3::corner_of(at), Vec3::all(Fixed::ratio(quarters, 4)), {}, Fixed::whole(2)});
        });
        box.run(600);
        EXPECT_NEAR(level(box, 4, 4), quarters == 2 ? 6 : 6 + 27.0 / 64, 0.03);
        EXPECT_EQ(box.counter("water.things_followed") == 0, quarters == 2);
    }
}

TEST(WaterThings, AThingRaisesTheLevelByWhatIsUnderWater) {
    // 10 by 10 by 6 voxels in a tank of 20 by 20 that is 10 deep: on the floor, in mid water, afloat and only dipped.
    for (const auto& [keel, density, expected] :
         {std::tuple(0, 2.5, 11.5), std::tuple(3, 2.5, 11.5), std::tuple(3, 0.0, 11.5), std::tuple(7, 2.0 / 3, 11.0),
          std::tuple(9, 2.5, 10 + 1.0 / 3)}) {
        SCOPED_TRACE(fmt::format("keel at {}, density {}", keel, density));
        Sandbox box = with_quarry({20, 20, 28});
        box.build({pour({{0, 0, 0}, {19, 19, 9}})});
        const RowId id = put_block(box, {{5, 5, 14}, {14, 14, 19}}, density);
        move_block(box, id, {0, 0, keel - 14}, 128);
        box.run(128);
        EXPECT_TRUE(falls_asleep(box, 9000));
        EXPECT_NEAR(level(box, 2, 2), expected, 0.03);
        if (density > 0) {
            EXPECT_NEAR(surface_felt(box, {9, 9, keel}), level(box, 2, 2), 0.002);
        }
        EXPECT_NEAR(box.measure("{of = 'water.volume'}"), 0.5, 1e-9);

        blocks_of(box).erase(id);
        box.run(2);
        EXPECT_TRUE(falls_asleep(box, 9000));
        EXPECT_NEAR(level(box, 2, 2), 10, 0.01);
        EXPECT_EQ(imbalance(box), 0);
    }
}

TEST(WaterThings, ARaftTakesUpRoomWhereItLies) {
    Sandbox box = with_quarry({24, 16, 16});
    box.build({pour({{0, 0, 0}, {23, 15, 7}})});
    const Box raft{{3, 5, 6}, {14, 7, 9}};
    put_block(box, raft, 0.5);
    box.run(30);
    Box::of_size({24, 16, 1}).for_each([&](Int3 at) {
        const double taken = box.view().read(displaced).at(at.x, at.y) / 65536.0;
        EXPECT_NEAR(taken, raft.contains(at + Int3{0, 0, 6}) ? 2 : 0, 0.1) << at.x << " " << at.y;
    });
}

TEST(WaterThings, AStackOfThingsDamsAChannelUntilItMoves) {
    for (const double density : {0.0, 2.5}) {
        Sandbox box = with_quarry({42, 4, 32});
        box.build();
        const RowId lower = put_block(box, {{20, 0, 0}, {23, 3, 3}}, density);
        put_block(box, {{20, 0, 4}, {23, 1, 11}}, density);
        put_block(box, {{20, 2, 4}, {23, 3, 11}}, density);
        box.input({pour({{0, 0, 0}, {21, 3, 7}})});
        EXPECT_TRUE(falls_asleep(box, 2));
        EXPECT_EQ(litres_in(box, {{0, 0, 0}, {19, 3, 31}}), 80);
        EXPECT_EQ(litres_in(box, {{20, 0, 0}, {41, 3, 31}}), 0);
        // Within a dam that can move, the level falls evenly from 8 to 0.
        for (int x = 20; x < 24 && density > 0; ++x) EXPECT_NEAR(surface_felt(box, {x, 1, 5}), 7 - 2 * (x - 20), 0.01);

        move_block(box, lower, {0, 0, 16}, 16);
        box.run(120);
        EXPECT_GT(litres_in(box, {{24, 0, 0}, {41, 3, 31}}), 20);
        EXPECT_EQ(imbalance(box), 0);
    }
}

TEST(WaterThings, AFloodStopsAtADamThatStoodInDryLand) {
    Sandbox box = with_quarry({160, 4, 16});
    box.build();
    put_block(box, {{128, 0, 0}, {128, 3, 14}}, 2.5);
    box.input({pour({{0, 0, 0}, {29, 3, 7}})});
    box.run(600);
    EXPECT_GT(level(box, 127, 1), 0.5);
    EXPECT_EQ(litres_in(box, {{128, 0, 0}, {159, 3, 15}}), 0);
}

TEST(WaterThings, AnImmovableTroughHoldsWaterInTheAir) {
    Sandbox box = with_quarry({12, 1, 24});
    box.build();
    for (const Box& part : {Box{{2, 0, 8}, {9, 0, 8}}, Box{{2, 0, 9}, {2, 0, 14}}, Box{{9, 0, 9}, {9, 0, 14}}})
        put_block(box, part, 0);
    box.input({pour({{3, 0, 18}, {8, 0, 19}})});
    box.run(120);
    EXPECT_NEAR(level(box, 5, 0), 11, 0.01);
    EXPECT_EQ(litres_in(box, {{0, 0, 0}, {11, 0, 8}}), 0);
}

TEST(WaterThings, AThingThatPlungesInSplashesAndOneThatIsLoweredDoesNot) {
    const auto most_flying = [](int ticks) {
        Sandbox box = with_quarry({40, 40, 32});
        box.build({pour({{0, 0, 0}, {39, 39, 11}})});
        move_block(box, put_block(box, {{17, 17, 14}, {22, 22, 19}}, 2.5), {0, 0, -12}, ticks);
        double most = 0;
        for (int tick = 0; tick < ticks + 10; ++tick) {
            box.run(1);
            most = std::max(most, box.measure("{of = 'water.falling'}"));
        }
        EXPECT_EQ(imbalance(box), 0);
        return most / (216 * 125e-6);
    };
    const double share = most_flying(8);
    EXPECT_GT(share, 0.1);
    EXPECT_LE(share, 0.25);
    EXPECT_EQ(most_flying(128), 0);
}

TEST(WaterThings, ThingsCostNothingAtRestOrFarFromWater) {
    Sandbox box = with_quarry({160, 20, 16});
    box.build({fill({{20, 0, 0}, {159, 19, 7}}), pour({{0, 0, 0}, {19, 19, 5}})});
    put_block(box, {{2, 2, 0}, {5, 5, 3}}, 2.5);
    put_block(box, {{10, 10, 4}, {13, 13, 7}}, 0.5);
    box.run(2);
    ASSERT_TRUE(falls_asleep(box, 9000));
    box.run(2);
    const std::int64_t followed = box.counter("water.things_followed");
    const std::int64_t awake = box.counter("water.tiles_awake");
    box.run(60);
    EXPECT_EQ(box.counter("water.things_followed"), followed);
    move_block(box, put_block(box, {{100, 2, 8}, {103, 5, 11}}, 2.5), {30, 0, 0}, 60);
    box.run(60);
    EXPECT_EQ(box.counter("water.tiles_awake"), awake);
}

TEST(WaterThings, NoWayOfRunningChangesAHash) {
    const auto hashes_with = [](RunOptions options, bool drops_caches) {
        Sandbox box = with_quarry({70, 40, 24}, std::move(options));
        box.build({fill({{30, 10, 5}, {50, 20, 6}}), pour({{0, 0, 0}, {45, 39, 7}})});
        std::vector<std::uint64_t> hashes;
        for (int tick = 0; tick < 150; ++tick) {
            const Random random = Random(3, "blocks").with(tick);
            const Int3 low{random.at(0, 0).below(66), random.at(0, 1).below(36), random.at(0, 2).below(3) * 4};
            if (tick % 5 == 0) put_block(box, {low, low + Int3{5, 3, 3}}, random.below(3) * 0.7);
            const std::vector<RowId> ids = blocks_of(box).ids();
            const RowId chosen = ids[random.with(1).below(ids.size())];
            if (tick % 7 == 3) move_block(box, chosen, Int3{4, 2, 1} - Int3{low.x % 9, low.y % 5, low.z / 4}, 9);
            if (tick % 23 == 22) blocks_of(box).erase(chosen);
            if (drops_caches) box.drop_caches();
            box.input(tick % 40 == 20 ? std::vector{pour({low, low + Int3{3, 3, 9}})} : std::vector<std::string>());
            hashes.push_back(box.state_hash());
        }
        EXPECT_EQ(imbalance(box), 0);
        return hashes;
    };
    const std::vector<std::uint64_t> expected = hashes_with({.threads = 1}, false);
    EXPECT_EQ(hashes_with({.threads = 2}, true), expected);
    EXPECT_EQ(hashes_with({.threads = 1, .sleep = false, .simd = false}, false), expected);
}

TEST(WaterThings, ABlastGivesTheWaterItsImpulse) {
    Sandbox box = with_quarry({64, 64, 16});
    box.build({fill({{0, 26, 0}, {63, 26, 15}}), pour({{0, 0, 0}, {63, 63, 0}})});
    box.input({"{do = 'quarry.blast', at = [32, 32, 0], power = 4}"});
    // 4 N s / 9² on a voxel of 125 g, outwards.
    const auto speed_at = [&](int x, int y) {
        return box.measure(fmt::format("{{of = 'water.speed', at = [{}, {}]}}", x, y));
    };
    EXPECT_NEAR(speed_at(41, 32), 4.0 / 81 / 0.125, 0.04);
    EXPECT_GT(Currents(box.view()).velocity({41, 32, 0}).x.raw, 0);
    EXPECT_LT(Currents(box.view()).velocity({23, 32, 0}).x.raw, 0);
    EXPECT_EQ(speed_at(32, 23), 0) << "a wall shields it";
    EXPECT_EQ(speed_at(56, 32), 0) << "it is beyond the radius";
    EXPECT_GT(box.measure("{of = 'water.falling'}"), 0.001);
    EXPECT_EQ(imbalance(box), 0);
}

TEST(WaterThings, ThePondOfTheHardestBlastCalmsDown) {
    Sandbox box = with_quarry({32, 32, 16});
    box.build({fill({{4, 4, 2}, {14, 20, 3}}), pour({{0, 0, 0}, {31, 31, 5}})});
    box.input({"{do = 'quarry.blast', at = [16, 16, 1], power = 1000000}"});
    EXPECT_TRUE(falls_asleep(box, 9000));
    EXPECT_NEAR(level(box, 28, 28), 6, 0.02);
    EXPECT_EQ(imbalance(box), 0);
}

}  // namespace
}  // namespace retick::water
