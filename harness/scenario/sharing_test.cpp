#include <fmt/core.h>

#include "harness/scenario/scenario.hpp"
#include "harness/testing/command_test.hpp"
#include "sim/engine/data/toml.hpp"

// `extends`, `[matrix]` and ranges of ticks, each against the same scenario written out in full.

namespace retick {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view dig = "do = 'dig'\nat = [20, 10, 2]\nradius = 4\n";
constexpr std::string_view pour = "do = 'pour'\nbox = [[40, 4, 9], [41, 5, 9]]\n";

class Sharing : public CommandTest {
protected:
    void expect_error(const std::string& text, const std::string& place, const std::string& cause) const {
        write("bad.toml", text);
        for (const char* command : {"run", "check"}) {
            EXPECT_THAT(expect_exit(2, fmt::format("retick {} bad.toml", command)).all(),
                        AllOf(HasSubstr(place + ": "), HasSubstr(cause)));
        }
    }
    void write_matrix(const std::string& name, const std::string& keys) const {
        write("data/flood.toml", small_flood());
        write(name, fmt::format("extends = '{}'\n[matrix]\n{}", path("data/flood.toml").string(), keys));
    }
    static std::vector<std::string> each(const Json& json, std::string_view key) {
        std::vector<std::string> found;
        for (const Json& scenario : json["scenarios"].items()) found.push_back(scenario[key].text());
        return found;
    }
};

TEST(ScenarioKeys, NoSystemMayBeNamedLikeOne) {
    const Value document = parse_toml("ticks = 1\nsystems = []\nworld.size = [8, 8, 8]", {});
    const auto parse_with = [&](const std::string& system) { parse_scenario(document, "a", std::vector{system}); };
    EXPECT_NO_THROW(parse_with("frames"));
    for (const std::string system : {"world", "frame", "Matrix"}) {
        EXPECT_THAT([&] { parse_with(system); },
                    testing::ThrowsMessage<InputError>(HasSubstr("the system " + system + " has the name of")));
    }
}

TEST_F(Sharing, ABaseComesFirstWithItsOwnPathsAndItsListsGoOn) {
    write("data/deep/marble.toml", "[materials.marble]\nid = 200\ncolour = '#eeeeee'\n");
    write("data/deep/root.toml",
          "name = 'root'\nseed = 1\ndata = ['marble.toml']\nwater.damping = 3\n" + small_flood());
    write("data/base.toml", fmt::format("Extends = 'deep\\root.toml'\nSEED = 2\n[[input]]\ntick = 5\n{}", pour));
    const std::string own =
        "[data.materials.Marble]\nsolid = false\n[[build]]\ndo = 'fill'\nmaterial = 'marble'\n"
        "box = [[20, 0, 0], [21, 9, 9]]\n[[expect]]\nprobe = 'ledger'\ntick = 30\nmax = 0\n";
    write("a.toml", "extends = ['data/base.toml', 'data/deep/root.toml']\nticks = 30\nworld.gravity = 5\n" + own);
    write("full.toml",
          fmt::format("seed = 2\nwater.damping = 3\n{}[[input]]\ntick = 5\n{}{}", small_flood(), pour, own));
    const Json json = json_of("retick run a.toml --record a.rtk");
    EXPECT_EQ(json["name"].text(), "a");
    EXPECT_EQ(json["final_hash"].text(),
              final_hash("full.toml --ticks 30 --set world.gravity=5 --set data.materials.marble.id=200 "
                         "--set data.materials.marble.colour=#eeeeee"));

    const Json info = json_of("rm -r data a.toml && retick verify a.rtk --quiet && retick info a.rtk");
    EXPECT_EQ(info["seed"].integer(), 2);
    EXPECT_EQ(info["inputs"].items().at(1)["command"]["do"].text(), "pour");
}

TEST_F(Sharing, ABadBaseIsToldWithItsFileAndLine) {
    expect_error("\nextends = 'nowhere.toml'\n", "bad.toml:2", "there is no file nowhere.toml");
    expect_error("extends = './bad.toml'\n", "bad.toml:1", "cycle");
    write("data/b.toml", "\n\nextends = '../bad.toml'\n");
    expect_error("extends = 'data/b.toml'\n", "data/b.toml:3", "cycle: bad.toml -> data/b.toml -> ");
    expect_error("extends = 'data'\n", "bad.toml:1", "this is a folder");
    expect_error("extends = 3\n", "bad.toml:1", "takes the path");
    expect_error("extend = 'flood.toml'\n" + small_flood(), "bad.toml:1", "did you mean \"extends\"");
    write("data/b.toml", "water.dampign = 1\n" + small_flood());
    expect_error("extends = 'data/b.toml'\n", "data/b.toml:1", "dampign");
    write("data/0.toml", small_flood());
    for (int depth = 1; depth <= 32; ++depth)
        write(fmt::format("data/{}.toml", depth), fmt::format("extends = '{}.toml'", depth - 1));
    succeed("retick run data/32.toml --ticks 0");
    expect_error("extends = 'data/32.toml'\n", "data/1.toml:1", "limit of 32");
    EXPECT_THAT(expect_exit(2, "retick run data/1.toml --hashes data/0.toml").err, HasSubstr("would replace"));
}

TEST_F(Sharing, ARangeRepeatsAnInputInItsPlaceAmongTheOthers) {
    write("a.toml",
          fmt::format("{}[[input]]\ntick = '10:44:10'\n{}[[input]]\ntick = 20\n{}", small_flood(), pour, dig));
    std::string full = small_flood();
    for (const int tick : {10, 20, 30, 40}) full += fmt::format("[[input]]\ntick = {}\n{}", tick, pour);
    write("full.toml", fmt::format("{}[[input]]\ntick = 20\n{}", full, dig));
    EXPECT_EQ(final_hash("a.toml --record a.rtk"), final_hash("full.toml --record full.rtk"));
    EXPECT_EQ(json_of("retick info a.rtk")["inputs"].to_string(),
              json_of("retick info full.rtk")["inputs"].to_string());

    const auto with_ticks = [](std::string_view ticks) {
        return fmt::format("extends = 'flood.toml'\nticks = 1000000000\n[[input]]\ntick = '{}'\n{}", ticks, pour);
    };
    expect_error(with_ticks("0:9"), "bad.toml:4", "inputs begin at tick 1");
    expect_error(with_ticks("9:1"), "bad.toml:4", "not a tick or a range");
    expect_error(with_ticks("1:1000000000"), "bad.toml:4", "limit of 1000000 inputs");
    expect_error(fmt::format("{}[[input]]\ntick = '1:41'\n{}", small_flood(), pour), "bad.toml:24", "after the last");
}

TEST_F(Sharing, EachCombinationRunsAsIfItsValuesWereSet) {
    write_matrix("m.toml", "Seed = [1, 2]\nwater.damping = [0, 2.5]\n");
    const Json all = json_of("retick run m.toml");
    EXPECT_THAT(each(all, "name"), ElementsAre("m@seed=1,water.damping=0", "m@seed=1,water.damping=2.5",
                                               "m@seed=2,water.damping=0", "m@seed=2,water.damping=2.5"));
    EXPECT_EQ(all["scenarios"].items().at(3)["matrix"].to_string(), R"({"seed":2,"water.damping":2.5})");
    const std::string damped = final_hash("flood.toml --seed 2 --set water.damping=2.5");
    EXPECT_EQ(each(all, "final_hash").at(3), damped);
    EXPECT_NE(each(all, "final_hash").at(2), damped);
    EXPECT_EQ(final_hash(each(all, "source").at(3)), damped);
    EXPECT_EQ(final_hash("m.toml@water.damping=2.50 --seed 2 --record a.rtk"), damped);
    EXPECT_EQ(json_of("retick info a.rtk")["seed"].integer(), 2);
    EXPECT_EQ(final_hash("a.rtk"), damped);
    EXPECT_EQ(each(json_of("retick run m.toml --seed 9"), "name").at(1), "m@seed=9,water.damping=2.5");

    write("one.toml", "extends = 'm.toml'\nwater.damping = 2.5\n");
    EXPECT_THAT(each(json_of("retick run one.toml"), "name"), ElementsAre("one@seed=1", "one@seed=2"));
}

TEST_F(Sharing, AMatrixFailsWhenAnyCombinationDoes) {
    write_matrix("m.toml", "'world.voxel' = [0.05, 0.5, 0.04]\n[[expect]]\nprobe = 'volume'\ntick = 0\nmax = 1\n");
    const Json json = json_of("retick run m.toml", 1);
    EXPECT_FALSE(json["passed"].flag());
    EXPECT_TRUE(json["scenarios"].items().at(2)["passed"].flag());
}

TEST_F(Sharing, CheckHasAScenarioAndAGoldenForEachCombination) {
    write_matrix("scenarios/m.toml", "'water.damping' = [0, 2.5]\n");
    succeed("cp flood.toml scenarios && retick check --update");
    EXPECT_EQ(shell("cd golden; echo */hashes.txt").out,
              "flood/hashes.txt m@water.damping=0/hashes.txt m@water.damping=2.5/hashes.txt\n");
    EXPECT_THAT(read("golden/m@water.damping=2.5/hashes.txt"),
                HasSubstr(final_hash("flood.toml --set water.damping=2.5")));
    const std::vector<Json> results = json_of("retick check")["scenarios"].items();
    EXPECT_TRUE(results.at(0)["matrix"].is_null());
    EXPECT_EQ(results.at(2)["matrix"].to_string(), R"({"water.damping":2.5})");
    EXPECT_EQ(results.at(2)["path"].text(), "scenarios/m.toml");

    // One value goes and another comes, and the one that stays is not disturbed.
    const std::string kept = read("golden/m@water.damping=2.5/hashes.txt");
    write_matrix("scenarios/m.toml", "'water.damping' = [2.5, 4]\n");
    const ProgramRun run = expect_exit(1, "retick check");
    EXPECT_THAT(run.out, AllOf(HasSubstr("no scenario claims the golden golden/m@water.damping=0"),
                               HasSubstr("check scenarios/m.toml@water.damping=4 --update")));
    EXPECT_THAT(each(json_of("retick check scenarios/m.toml@water.damping=4 --update"), "name"),
                ElementsAre("m@water.damping=4"));
    succeed("retick check --update && retick check");
    EXPECT_EQ(shell("cd golden; echo *").out, "flood m@water.damping=2.5 m@water.damping=4\n");
    EXPECT_EQ(read("golden/m@water.damping=2.5/hashes.txt"), kept);

    succeed("retick check --shard 1/2 --out one && retick check --shard 2/2 --out two");
    EXPECT_EQ(json_of("retick merge one two --out all")["scenarios"].items().at(2)["matrix"]["water.damping"].integer(),
              4);
}

TEST_F(Sharing, SynctestAndFuzzTakeEachCombination) {
    write_matrix("m.toml", "seed = [1, 2]\n");
    for (const char* command : {"synctest m.toml --mode threads --ticks 3", "fuzz m.toml --runs 1 --ticks 3"})
        EXPECT_THAT(each(json_of(fmt::format("retick {}", command)), "source"),
                    ElementsAre("m.toml@seed=1", "m.toml@seed=2"));
}

TEST_F(Sharing, ACommandThatTakesOneScenarioSaysHowToChoose) {
    write_matrix("m.toml", "systems = [['water'], ['water', 'undo']]\n");
    for (const char* command :
         {"run {} --record a.rtk", "inspect {}", "export {} --tick 1 --out a.npz", "diff flood.toml {} --tick 0",
          "bench {} --runs 1 --ticks 2", "bisect {} --with retick --ticks 2"}) {
        EXPECT_THAT(expect_exit(2, "retick " + fmt::format(fmt::runtime(command), "m.toml")).err,
                    AllOf(HasSubstr("m.toml:2: "), HasSubstr("as in m.toml@systems=water\n")));
        succeed("retick " + fmt::format(fmt::runtime(command), "m.toml@systems=water"));
    }
    EXPECT_THAT(expect_exit(2, "retick run m.toml@systems=fire").err, HasSubstr("its values are water, water+undo"));
    EXPECT_THAT(expect_exit(2, "retick run flood.toml@seed=1").err, HasSubstr("has no [matrix]"));
    succeed("cp flood.toml flood.toml@2 && retick run flood.toml@2");
}

TEST_F(Sharing, ABadMatrixIsToldWithItsFileAndLine) {
    const std::string start = "extends = 'flood.toml'\n[matrix]\n";
    expect_error(start + "seed = []\n", "bad.toml:3", "one value or more");
    expect_error(start + "seed = 3\n", "bad.toml:3", "takes a list");
    expect_error(start + "seed = [1, 1.0]\n", "bad.toml:3", "twice");
    expect_error(start + "seed = [-1]\n", "bad.toml:3", "-1");
    expect_error(start + "'water.dampign' = [1]\n", "bad.toml:3", "did you mean");
    expect_error(start + "name = ['a', 'b']\n", "bad.toml:3", "cannot vary");
    const std::string eleven = " = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]\n";
    expect_error(start + "seed" + eleven + "ticks" + eleven + "water.damping" + eleven, "bad.toml:5", "limit of 1000");
}

}  // namespace
}  // namespace retick
