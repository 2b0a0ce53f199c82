#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/systems/hex/testing/worlds.hpp"

namespace retick::hex {
namespace {

using testing::HasSubstr;

double count(Sandbox& box, std::string_view type) {
    return box.measure(fmt::format("{{of = 'hex.count', type = '{}'}}", type));
}

TEST(HexReactions, OnMergingEitherTypeMaySurvive) {
    for (const auto& [first, second] : {std::pair("fire", "water"), std::pair("water", "fire")}) {
        Sandbox box(plane_config(8, 8));
        box.build({fmt::format("{{do = 'hex.place', type = '{}', at = [1, 1]}}", first),
                   fmt::format("{{do = 'hex.place', type = '{}', at = [2, 1]}}", second)});
        box.run(1);
        EXPECT_EQ(count(box, "rock"), 1);
        EXPECT_EQ(box.measure("{of = 'hex.mass'}"), 0.75);
        EXPECT_EQ(box.view().read(reacted_mass), -750);
    }
}

TEST(HexReactions, NeighboursActAcrossLayersAndTimersFollow) {
    Sandbox box(plane_config(16, 8, "hex.stiffness = 0\n data.hex.types.embers.cohesion = 0"));
    box.build({"{do = 'hex.place', type = 'fire', at = [0, 1]}", "{do = 'hex.place', type = 'moss', at = [1, 1]}",
               "{do = 'hex.place', type = 'moss', at = [2.5, 1]}", "{do = 'hex.place', type = 'moss', at = [9, 1]}"});
    box.run(30);
    EXPECT_EQ(count(box, "embers"), 1);
    box.run(1);
    EXPECT_EQ(count(box, "embers"), 2);
    box.run(89);
    EXPECT_EQ(count(box, "ash"), 0);
    box.run(1);
    EXPECT_EQ(box.measure("{of = 'hex.mass', type = 'ash'}"), 1);
    box.run(700);
    EXPECT_EQ(count(box, "fire"), 0);
    EXPECT_EQ(box.measure("{of = 'hex.mass', type = 'moss'}"), 12);
    EXPECT_EQ(box.view().read(reacted_mass), -500);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
}

TEST(HexReactions, ItTakesTheCountOfNeighboursAndCanBeTurnedOff) {
    const auto freezes = [](int crystals, std::string_view data) {
        Sandbox box(plane_config(12, 8, fmt::format("hex.stiffness = 0\n{}", data)));
        std::vector<std::string> commands{"{do = 'hex.place', type = 'water', at = [4, 1]}",
                                          "{do = 'hex.place', type = 'ice', at = [2.6, 1]}",
                                          "{do = 'hex.place', type = 'ice', at = [5.4, 1]}"};
        commands.resize(1 + crystals);
        box.build(commands);
        box.run(30);
        return count(box, "water") == 0;
    };
    EXPECT_FALSE(freezes(1, ""));
    EXPECT_TRUE(freezes(2, ""));
    EXPECT_FALSE(freezes(2, "data.hex.reactions.freeze.enabled = false"));
}

TEST(HexCommands, ScatterKeepsToItsDiscAndRemoveTakesItsOwn) {
    Sandbox box(plane_config(24, 24));
    const auto notices = box.build({"{do = 'hex.scatter', type = 'bead', count = 500, at = [0, 0], radius = 5}",
                                    "{do = 'hex.scatter', type = 'kite', count = 9}"});
    ASSERT_EQ(notices.size(), 1U);
    EXPECT_THAT(notices[0].message, HasSubstr("of 500 objects"));
    EXPECT_GT(count(box, "bead"), 20);
    EXPECT_GT(least_distance(objects_of(box), Int2(24, 24)), 1.49);
    const std::string remove = "{do = 'hex.remove', at = [24, -24], radius = 5, layer = 'object'}";
    box.input({remove});
    EXPECT_EQ(box.measure("{of = 'hex.count'}"), 9);
    EXPECT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    EXPECT_TRUE(box.input({remove}).at(0).declined);
}

TEST(HexCommands, WhatCannotFitIsDeclined) {
    Sandbox box(plane_config(128, 128));
    const std::string place = "{do = 'hex.place', type = 'kite', at = [3, 3]}";
    box.build({place});
    EXPECT_TRUE(box.input({place}).at(0).declined);
    const std::string heavy = "{do = 'hex.scatter', type = 'bead', count = 3000, mass = 1000}";
    box.input({heavy});
    EXPECT_EQ(count(box, "bead"), 1999);
    EXPECT_TRUE(box.input({heavy}).at(0).declined);
    EXPECT_EQ(box.input(std::vector<std::string>(65, "{do = 'hex.spell', at = [0, 0], radius = 1}")).size(), 1U);
}

TEST(HexData, TwoObjectsInOneHexAreRefused) {
    Sandbox box(plane_config(8, 8));
    EXPECT_THAT(error_of([&] {
                    box.build({"{do = 'hex.place', type = 'rock', at = [1, 2]}",
                               "{do = 'hex.place', type = 'moss', at = [1, 2]}",
                               "{do = 'hex.place', type = 'ice', at = [9.2, 2]}"});
                }),
                HasSubstr("the hex [1, 2] already holds object 1"));
}

TEST(HexData, BadEntriesAreRefusedWithTheirLineAndCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"reactions.x = {on = 'timer', of = 'ice', after = 1, into = 'watr'}", "did you mean \"water\""},
        {"reactions.x = {on = 'timer', of = 'ice', after = 1, into = 'mist'}", "an object keeps its layer"},
        {"reactions.x = {on = 'merge', of = 'ice', with = 'mist', into = 'ice'}", "never merge"},
        {"reactions.x = {on = 'merge', of = 'ice', into = 'ice'}", "needs the key \"with\""},
        {"reactions.x = {on = 'timer', of = 'ice', after = 1, count = 2, into = 'ice'}",
         "no use for the key \"count\""},
        {"types.x = {id = 4, layer = 'air', mass = 1, colour = '#000000'}", "both have id 4"},
        {"types.rock.mass = 0", "out of range"},
    };
    for (const auto& [entry, cause] : cases) {
        try {
            const Sandbox box("systems = ['hex']\nworld.size = [8, 8, 8]\ndata.hex." + entry);
            ADD_FAILURE() << entry;
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), HasSubstr(cause));
            EXPECT_EQ(error.origin().line(), 3) << entry;
        }
    }
}

TEST(HexDeterminism, ThreadsCachesAndRestoresChangeNothing) {
    const std::vector<std::string> crowd{"{do = 'hex.scatter', type = 'water', count = 2500, speed = 7}"};
    Sandbox plain(plane_config(128, 128));
    Sandbox other(plane_config(128, 128), {.threads = 3, .shuffle_seed = 5});
    plain.build(crowd);
    other.build(crowd);
    const Snapshot start = other.snapshot();
    other.run(5);
    other.restore(start);
    for (int tick = 1; tick <= 30; ++tick) {
        plain.input(busy_commands(tick));
        other.input(busy_commands(tick));
        ASSERT_EQ(plain.state_hash(), other.state_hash());
        if (tick % 4 == 0) other.drop_caches();
    }
}

TEST(HexDeterminism, AnyValueMayBeOffByOne) {
    Sandbox box(plane_config(16, 12));
    box.build();
    for (int tick = 1; tick <= 1000; ++tick) {
        box.input(busy_commands(tick));
        const Random random = Random(2, "fault").with(tick);
        Field& field = *box.state().find(tick % 3 == 0 ? "hex.spells" : "hex.objects");
        const std::vector<RowId> ids = tick % 3 == 0 ? box.view().read(spells).ids() : box.view().read(objects).ids();
        const std::vector<Column>& columns = field.info().columns;
        const Column& column = columns[1 + random.below(columns.size() - 1)];
        if (ids.empty() || column.name == "mass") continue;
        const RowId id = ids[random.with(1).below(ids.size())];
        std::byte* record = field.edit(id / block_rows) + id % block_rows * field.record_bytes();
        column.store(record, column.load(record) + (tick % 2 == 0 ? 1 : -1));
        ASSERT_EQ(box.measure("{of = 'ledger.error'}"), 0);
    }
}

}  // namespace
}  // namespace retick::hex
