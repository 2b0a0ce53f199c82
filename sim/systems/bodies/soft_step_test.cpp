#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <set>

#include "sim/systems/bodies/colouring.hpp"
#include "sim/systems/bodies/fields.hpp"
#include "sim/systems/bodies/testing/scenes.hpp"

// Islands of many bodies, which the soft step solves.

namespace retick::bodies {
namespace {

/// Cubes of 4 voxels on each other, of which the top one is "a".
std::vector<std::string> cubes_on(Int3 foot, int count, std::string_view material, std::string_view more = "") {
    std::vector<std::string> commands;
    for (int level = 0; level < count; ++level) {
        const Int3 low = foot + Int3{0, 0, 4 * level};
        commands.push_back(
            block(level == count - 1 ? "a" : std::to_string(level), {low, low + Int3{3, 3, 3}}, material, more));
    }
    return commands;
}

/// Every number is drawn from the whole of its range, shifted down by some bits.
ContactBatch random_batch(Random random, int dropped_bits) {
    int draws = 0;
    const auto draw = [&](Lanes& lanes, std::int32_t least, std::int32_t most) {
        for (std::int32_t& value : lanes) value = random.with(++draws).between(least, most);
    };
    const std::int32_t most = lane_limit >> dropped_bits;
    const auto draw_row = [&](LaneRow& row, std::int32_t least) {
        for (LaneVector& lever : row.levers) {
            for (Lanes& part : lever) draw(part, -8 * factor_one, 8 * factor_one);
        }
        draw(row.mass, 0, factor_one >> std::min(dropped_bits, 7));
        draw(row.impulse, least, most);
    };
    ContactBatch batch;
    batch.bodies = {Lanes{1, 3, 5, 7, 9, 11, 13, 15}, Lanes{16, 14, 12, 10, 8, 6, 4, 2}};
    draw(batch.share, 0, factor_one);
    draw(batch.friction, 0, 4 * factor_one);
    for (LaneVector& direction : batch.directions) {
        for (Lanes& part : direction) draw(part, -factor_one, factor_one);
    }
    for (LaneRow& row : batch.friction_rows) draw_row(row, -most);
    for (LanePoint& point : batch.points) {
        draw_row(point.row, 0);
        draw(point.gap, -most, most);
        draw(point.target, -most, most);
    }
    batch.point_count = 1 + random.below(4);
    return batch;
}

TEST(BodiesLanes, VectorsGiveTheBitsOfThePlainPassEvenWhereSumsWrap) {
    for (int trial = 0; trial < 100; ++trial) {
        const Random random(trial, "lanes");
        std::array batches{random_batch(random, trial / 4), random_batch(random, trial / 4)};
        std::array<std::array<LaneBody, 17>, 2> bodies{};
        for (std::size_t part = 0; part < 17 * 6; ++part) {
            const std::int32_t most = lane_limit >> (trial / 4);
            bodies[0][part / 6].speed[part % 6] = random.with(-1).with(part).between(-most, most);
            bodies[0][part / 6].moved[part % 6] = random.with(-2).with(part).between(-most, most);
        }
        bodies[1] = bodies[0];
        const Springs springs{4 + trial % 61, factor_one / 3, lane_limit >> (trial / 4 + 3)};
        for (const LanePass pass : {LanePass::warm, LanePass::push, LanePass::relax, LanePass::bounce}) {
            plain_pass(pass, springs, {batches.data(), 1}, bodies[0]);
            pass_on_lanes(pass, springs, {&batches[1], 1}, bodies[1], true);
            for (std::size_t body = 0; body < 17; ++body)
                ASSERT_EQ(bodies[0][body].speed, bodies[1][body].speed) << trial;
            ASSERT_TRUE(same_bytes(batches[0].points, batches[1].points)) << trial;
            ASSERT_TRUE(same_bytes(batches[0].friction_rows, batches[1].friction_rows)) << trial;
        }
    }
}

TEST(BodiesColouring, EachEdgeIsInOneBatchAndNoBatchHasABodyTwice) {
    // Body 1 has far more edges than there are colours, as a slab on rubble does.
    std::vector<Edge> edges;
    std::multiset<std::array<std::uint32_t, 2>> wanted;
    for (int index = 0; index < 900; ++index) {
        const Random random = Random(1, "edges").with(index);
        const auto first = static_cast<std::uint32_t>(index % 5 == 0 ? 1 : random.between(2, 99));
        const auto second = static_cast<std::uint32_t>(index % 3 == 0 ? 0 : random.with(1).between(100, 199));
        edges.push_back({nullptr, {first, second}, static_cast<std::uint8_t>(1 + index % 4), second != 0});
        wanted.insert({first, second});
    }
    Colouring colouring;
    colouring.colour(edges, 200);
    std::multiset<std::array<std::uint32_t, 2>> found;
    for (std::size_t index = 0; index < colouring.batch_count(); ++index) {
        const std::span<const Edge> batch = colouring.batch(index);
        ASSERT_THAT(batch.size(), testing::AllOf(testing::Ge(1), testing::Le(lane_count)));
        std::set<std::uint32_t> seen;
        for (const Edge& edge : batch) {
            found.insert(edge.ends);
            EXPECT_LE(edge.points, batch.front().points);
            for (const std::uint32_t end : edge.ends) EXPECT_TRUE(end == 0 || seen.insert(end).second);
        }
    }
    EXPECT_EQ(found, wanted);
}

TEST(BodiesSoftStep, AHeapInSlabsIsTheSameWithoutVectorsAndOnAnyThreads) {
    const auto hash_with = [](RunOptions options) {
        Sandbox box = yard("bodies.fracture = false", std::move(options));
        box.build({"{do = 'structure', template = 'wall', box = [[0, 10, 0], [63, 13, 35]], material = 'concrete'}",
                   block("a", {{30, 15, 8}, {35, 20, 13}}, "metal", ", velocity = [1, -6, 0]")});
        EXPECT_GT(of_all(box, "count"), 256);
        box.run(8);
        return box.state_hash();
    };
    EXPECT_EQ(hash_with({.threads = 1, .simd = false}), hash_with({.threads = 3, .shuffle_seed = 7}));
}

TEST(BodiesSoftStep, AStruckColumnStopsRockingAndSleeps) {
    for (const auto& [count, impulse] : {std::pair{6, 3.0}, {10, 2.0}, {15, 1.5}}) {
        Sandbox box = yard();
        box.build(cubes_on({10, 10, 0}, count, "wood"));
        box.run(10);
        box.input({fmt::format("{{do = 'push', body = 'a', impulse = [{}, 0.2, 0]}}", impulse)});
        double sway = 0;
        for (; box.tick() < 300 && of_all(box, "awake") > 0; box.run(1)) sway = std::max(sway, of_body(box, "x") - 12);
        EXPECT_GT(sway, 0.1) << count;
        EXPECT_EQ(of_all(box, "awake"), 0) << count;
        EXPECT_NEAR(of_body(box, "z"), 4 * count - 2, 0.05) << count;
    }
}

TEST(BodiesSoftStep, AStackSlidesAsFarAsFrictionSaysInAnyDirection) {
    for (const double degrees : {0.0, 22.0, 45.0}) {
        const double angle = degrees * std::numbers::pi / 180;
        Sandbox box = yard();
        std::vector<std::string> slabs;
        for (int level = 0; level < 6; ++level) {
            slabs.push_back(
                block(level == 0 ? "a" : std::to_string(level), {{2, 2, level}, {9, 9, level}}, "metal",
                      fmt::format(", velocity = [{:.6f}, {:.6f}, 0]", 3 * std::cos(angle), 3 * std::sin(angle))));
        }
        box.build(slabs);
        box.run(90);
        const double way = 3 * 3 / (2 * 0.4 * 9.81) / 0.05;
        EXPECT_NEAR(of_body(box, "x") - 6, way * std::cos(angle), way / 50) << degrees;
        EXPECT_NEAR(of_body(box, "y") - 6, way * std::sin(angle), way / 50) << degrees;
    }
}

TEST(BodiesSoftStep, ARowThatIsStruckInSpaceKeepsItsMomentumAndGainsNoEnergy) {
    Sandbox box = yard("world.gravity = 0\nbodies.fracture = false");
    std::vector<std::string> row{block("0", {{8, 14, 30}, {11, 17, 33}}, "metal", ", velocity = [4, 0, 0]")};
    for (int index = 1; index < 7; ++index) {
        const Int3 low{12 + 4 * index, 14, 30};
        row.push_back(block(std::to_string(index), {low, low + Int3{3, 3, 3}}, index % 2 == 0 ? "wood" : "rubber"));
    }
    box.build(row);
    box.run(10);
    double momentum = 0;
    double energy = 0;
    for (int index = 0; index < 7; ++index) {
        const std::string name = std::to_string(index);
        momentum += of_body(box, "mass", name) * of_body(box, "velocity_x", name);
        energy += of_body(box, "mass", name) * std::pow(of_body(box, "speed", name), 2) / 2;
    }
    EXPECT_GT(of_body(box, "velocity_x", "6"), 1);
    EXPECT_NEAR(momentum, 12 * 4, 0.001);
    EXPECT_LT(energy, 12 * 4 * 4 / 2);
}

TEST(BodiesSoftStep, AHeavyBlockLandsOnAStackOfLightOnesAndRests) {
    Sandbox box = yard("bodies.fracture = false");
    std::vector<std::string> commands{block("a", {{10, 10, 10}, {19, 19, 23}}, "metal")};
    for (int level = 0; level < 6; ++level)
        commands.push_back(block(std::to_string(level), {{10, 10, level}, {19, 19, level}}, "wood"));
    box.build(commands);
    for (int tick = 0; tick < 120; ++tick, box.run(1)) ASSERT_GT(of_body(box, "z"), 12.6) << tick;
    EXPECT_NEAR(of_body(box, "z"), 13, 0.02);
    EXPECT_NEAR(of_body(box, "x"), 15, 0.1);
    EXPECT_EQ(of_all(box, "awake"), 0);
}

TEST(BodiesSoftStep, WhatIsFlungAtAWallAmongOthersDoesNotPassThrough) {
    for (const char* wall : {"do = 'fill'", "do = 'body', fixed = true"}) {
        for (int start = 2; start < 8; ++start) {
            Sandbox box = yard("bodies.fracture = false");
            std::vector<std::string> commands = cubes_on({35 + start % 2, 14, 0}, 6, "wood");
            commands.push_back(fmt::format("{{{}, box = [[40, 0, 0], [40, 31, 63]], material = 'stone'}}", wall));
            commands.push_back(block("shot", {{start, 11 + start, 9}, {start + start % 3, 12 + start, 10}}, "metal",
                                     fmt::format(", velocity = [50, 1, 1], rotation = [0, {}, 10]", start * 25)));
            box.build(commands);
            box.run(20);
            box.view().read(body_table).for_each([&](RowId id, const Body& body) {
                EXPECT_TRUE(body.is_immovable() || body.position.x < Real::whole(40)) << wall << start << " " << id;
            });
        }
    }
}

TEST(BodiesSoftStep, ACalmStackBearsTheStressOfItsWeightAlsoWhileItIsHit) {
    Sandbox box = yard("bodies.sleep = false");
    box.build(cubes_on({10, 10, 0}, 8, "concrete"));
    box.run(61);
    // ρgh over the strength of concrete.
    EXPECT_NEAR(of_body(box, "stress", "0") / (1200 * 9.81 * 1.6 / (25 * 30000)), 1, 0.1);
    for (int start = 20; start < 24; ++start) {
        box.input({block("shot", {{start, 11, 13}, {start, 11, 13}}, "rubber", ", velocity = [-6, 0, 0]")});
        for (int tick = 0; tick < 8; ++tick, box.run(1)) ASSERT_GT(of_body(box, "x", "shot"), 14.2) << start;
        box.input({"{do = 'delete', body = 'shot'}"});
    }
}

}  // namespace
}  // namespace retick::bodies
