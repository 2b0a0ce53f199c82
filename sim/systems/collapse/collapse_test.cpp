#include "sim/systems/collapse/collapse.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "sim/space/voxels.hpp"
#include "sim/systems/undo/undo.hpp"
#include "sim/testing/sandbox.hpp"

namespace retick {
namespace {

std::string fill(const Box& box, std::string_view material) {
    return fmt::format("{{do = 'fill', box = {}, material = '{}'}}", Value(box).to_string(), material);
}

std::string dig(Int3 at) {
    return fmt::format("{{do = 'dig', at = {}, radius = 0}}", Value(at).to_string());
}

double count(Sandbox& box, std::string_view material) {
    return box.measure(fmt::format("{{of = 'voxels', material = '{}'}}", material));
}

double debris(Sandbox& box) {
    return box.measure("{of = 'collapse.debris'}");
}

Sandbox world(std::string_view more = "", RunOptions options = {.threads = 1}) {
    return Sandbox(fmt::format("systems = ['undo', 'collapse']\n world.size = [35, 34, 45]\n {}", more),
                   std::move(options));
}

/// All of the terrain's fields, as they are hashed.
std::vector<std::uint64_t> terrain_hash(Sandbox& box) {
    std::vector<std::uint64_t> sums;
    const StateHash& hash = box.hash();
    const std::vector<FieldInfo> fields = box.state().infos();
    for (std::size_t field = 0; field < fields.size(); ++field) {
        if (fields[field].name.starts_with("terrain.")) sums.push_back(hash.field_sum(field));
    }
    return sums;
}

const std::string undo_command = "{do = 'undo'}";
const std::string post = fill({{10, 10, 0}, {10, 10, 9}}, "wood");
const std::string table_top = fill({{6, 6, 10}, {15, 15, 11}}, "metal");
const std::string cut_post = dig({10, 10, 9});

TEST(Collapse, DropsWhatACutLeavesFloatingAndLosesNothing) {
    Sandbox box = world();
    box.build({post, table_top, fill({{15, 15, 0}, {15, 15, 9}}, "wood")});
    box.input({dig({15, 15, 9})});
    EXPECT_EQ(debris(box), 0);
    box.input({cut_post});
    EXPECT_EQ(debris(box) + count(box, "metal"), 200);
    EXPECT_GT(debris(box), 150);
    for (int tick = 0; tick < 60; ++tick) {
        box.step();
        ASSERT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
    EXPECT_EQ(debris(box), 0);
    EXPECT_EQ(count(box, "metal"), 200);
    const terrain::Voxels voxels(box.view());
    Box{{0, 0, 1}, {34, 33, 12}}.for_each([&](Int3 at) {
        EXPECT_TRUE(voxels.at(at).material == air || voxels.at(at - Int3{0, 0, 1}).material != air);
    });
}

TEST(Collapse, FallsAsGravitySays) {
    Sandbox box = world("collapse.settle = false");
    box.build({fill({{5, 5, 0}, {5, 5, 40}}, "stone")});
    box.input({fill({{5, 5, 0}, {5, 5, 39}}, "air")});
    while (debris(box) > 0) box.step();
    EXPECT_NEAR(static_cast<double>(box.tick()), std::sqrt(2 * 40 * 0.05 / 9.81) * ticks_per_second, 1);
    EXPECT_EQ(box.measure("{of = 'voxels'}"), 0);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(Collapse, DropsAChunkOfAnySizeUnlessItIsToldToGiveUp) {
    for (const auto& [setting, fallen] :
         {std::pair{"", 32768}, {"collapse.search_limit = 32769", 32768}, {"collapse.search_limit = 32768", 0}}) {
        Sandbox box = world(setting);
        box.build({post, fill({{0, 0, 10}, {31, 31, 41}}, "stone")});
        box.input({fill({{10, 10, 0}, {10, 10, 9}}, "air")});
        EXPECT_EQ(debris(box), fallen) << setting;
    }
}

TEST(Collapse, FoliageBetweenTwoTrunksGoesWithTheNearer) {
    Sandbox box = world();
    box.build({fill({{2, 10, 0}, {2, 13, 23}}, "wood"), fill({{32, 10, 0}, {32, 13, 23}}, "wood"),
               fill({{3, 10, 20}, {31, 13, 23}}, "leaves")});
    box.input({fill({{2, 10, 0}, {2, 13, 19}}, "air")});
    // Of 29 slices, the middle one stays.
    EXPECT_EQ(count(box, "leaves"), 15 * 16);
    EXPECT_EQ(debris(box), 16 + 14 * 16);
}

TEST(Collapse, LeavesSmallFoliageAndDropsLarge) {
    for (const int side : {4, 5}) {
        Sandbox box = world();
        box.build({post, fill({{10, 10, 10}, {9 + side, 13, 13}}, "leaves")});
        box.input({cut_post});
        box.run(60);
        EXPECT_EQ(count(box, "leaves"), side == 4 ? 64 : 0);
    }
}

TEST(Collapse, PlantsGoWithWhatTheyGrowOnAndHoldNothingUp) {
    Sandbox box = world();
    box.build({fill({{9, 10, 0}, {9, 10, 4}}, "leaves"), post, fill({{11, 10, 9}, {12, 10, 9}}, "leaves"),
               fill({{10, 10, 10}, {10, 10, 11}}, "grass"), fill({{20, 20, 0}, {21, 20, 0}}, "turf"),
               fill({{20, 20, 1}, {21, 20, 3}}, "grass")});
    box.input({fill({{10, 10, 0}, {10, 10, 2}}, "air"), dig({20, 20, 0})});
    EXPECT_EQ(debris(box), 7 + 2 + 2);
    EXPECT_EQ(count(box, "leaves"), 5);
    EXPECT_EQ(count(box, "grass"), 3);
}

TEST(Collapse, SaysWhenDebrisIsOverItsLimit) {
    Sandbox box = world("collapse.pieces = 2");
    box.build({post, table_top});
    EXPECT_EQ(box.input({cut_post}).size(), 1);
    EXPECT_EQ(debris(box), 2 * 32);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

struct Inbox {
    explicit Inbox(Setup& /*setup*/) {}

    std::shared_ptr<std::vector<collapse::Detached>> chunks = std::make_shared<std::vector<collapse::Detached>>();
};

/// Takes chunks, books none of them, and burns the top of the post on tick 5.
class Receiver final : public System {
public:
    static constexpr SystemInfo info{.name = "receiver", .phase = Phase::reactions, .always_on = true};

    explicit Receiver(Setup& setup) {
        auto& chunks = *setup.shared<Inbox>().chunks;
        setup.takes<collapse::Detached>({.take = [&chunks](Tick& tick, const collapse::Detached& chunk) {
            EXPECT_EQ(tick.read(terrain::material).at(chunk.voxels.front().at), air);
            chunks.push_back(chunk);
        }});
        setup.on<undo::Recalled>([&chunks](Tick&, undo::Recalled recalled) {
            std::erase_if(chunks, [&](const collapse::Detached& chunk) { return chunk.stroke == recalled.stroke; });
        });
    }
    void step(Tick& tick) const override {
        if (tick.number() == 5) tick.send(terrain::Edit{terrain::Cause::burn, {{{{10, 10, 9}, {10, 10, 9}}, {}}}});
    }
};

TEST(Collapse, HandsChunksOverAndRecallsThem) {
    Sandbox box("systems = ['undo', 'collapse']\n world.size = [20, 20, 20]", {.threads = 1},
                built_in_systems_and(system_type<Receiver>()));
    const std::vector<collapse::Detached>& chunks = *box.view().shared<Inbox>().chunks;
    box.build({post, table_top});
    box.input({cut_post});
    ASSERT_EQ(chunks.size(), 1);
    EXPECT_EQ(chunks[0].stroke, 1);
    EXPECT_EQ(chunks[0].voxels.size(), 200);
    EXPECT_EQ(chunks[0].bounds, (Box{{6, 6, 10}, {15, 15, 11}}));
    EXPECT_EQ(debris(box), 0);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), -200);
    box.input({undo_command});
    EXPECT_TRUE(chunks.empty());
    box.run(3);
    ASSERT_EQ(chunks.size(), 1);
    EXPECT_EQ(chunks[0].stroke, 0);
}

TEST(Undo, HasNothingToTakeBackOfTheBuild) {
    Sandbox box = world();
    box.build({post});
    EXPECT_TRUE(box.input({undo_command}).at(0).declined);
    EXPECT_EQ(count(box, "wood"), 10);
}

TEST(Undo, ForgetsTheOldestStrokesAndOnesTooLarge) {
    Sandbox box = world("undo = {strokes = 2, memory = 0.001}");
    box.build({post});
    box.input({dig({10, 10, 9}), dig({10, 10, 8}), dig({10, 10, 7}), undo_command, undo_command, undo_command});
    EXPECT_EQ(count(box, "wood"), 9);
    EXPECT_EQ(box.input({dig({10, 10, 8}), "{do = 'terrain'}"}).size(), 1);
    EXPECT_EQ(box.measure("{of = 'undo.strokes'}"), 0);
}

std::string random_stroke(Random random) {
    const auto point = [&](int key) {
        return Int3{random.at(key, 0).below(35), random.at(key, 1).below(34), random.at(key, 2).between(4, 24)};
    };
    const std::string at = Value(point(0)).to_string();
    const Box box = Box::between(point(0), point(1));
    const std::string ball = fmt::format("at = {}, radius = {}, roughness = 0.4", at, random.with(2).between(1, 9));
    const std::vector<std::string> strokes{
        fmt::format("{{do = 'dig', {}}}", ball),
        fmt::format("{{do = 'add', {}, material = 'sand'}}", ball),
        fill({{0, 0, box.low.z}, {34, 33, box.low.z + 2}}, "air"),
        fill(box, "glass"),
        fmt::format("{{do = 'smooth', box = {}}}", Value(box).to_string()),
        fmt::format("{{do = 'ramp', box = {}, uphill = 'west'}}", Value(box).to_string()),
        fmt::format("{{do = 'prop', kind = 'bush', at = {}}}", at),
        fmt::format("{{do = 'terrain', box = {}, grass = 1}}", Value(box).to_string())};
    return strokes[random.below(strokes.size())];
}

TEST(Undo, OfAnyStrokesRestoresTheHashOfTheTerrain) {
    int collapses = 0;
    for (int seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(seed);
        Sandbox box = world(fmt::format("seed = {}", seed));
        box.build({"{do = 'terrain', height = 12, ramps = true, grass = 0.5, crag = [[4, 4, 8], [30, 30, 36]]}"});
        std::vector<std::vector<std::uint64_t>> before;
        for (int turn = 0; turn < 8 || !before.empty(); ++turn) {
            const Random random = Random(seed, "strokes").with(turn);
            if (!before.empty() && (turn >= 8 || random.with(-1).below(4) == 0)) {
                const bool is_quiet = debris(box) == 0 || before.size() == 1;
                box.input({undo_command});
                // Debris of an earlier stroke may land in the same tick.
                if (is_quiet) {
                    ASSERT_EQ(terrain_hash(box), before.back());
                }
                before.pop_back();
            } else {
                before.push_back(terrain_hash(box));
                if (!box.input({random_stroke(random)}).empty()) before.pop_back();
                collapses += debris(box) > 0 ? 1 : 0;
                box.run(random.with(-2).below(30));
            }
            ASSERT_EQ(box.measure("{of = 'ledger.error'}"), 0);
        }
        EXPECT_EQ(debris(box), 0);
    }
    EXPECT_GT(collapses, 40);
}

}  // namespace
}  // namespace retick
