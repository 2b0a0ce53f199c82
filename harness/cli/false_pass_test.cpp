#include <fmt/core.h>

#include "harness/replay/replay.hpp"
#include "harness/testing/command_test.hpp"

// A command passes only what it has checked.

namespace retick {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class FalsePass : public CommandTest {
protected:
    /// The crate is made at tick 10, and its probe asks for `name`.
    void write_yard(const std::string& name) const {
        write("yard.toml", fmt::format(R"(ticks = 20
systems = ['bodies']
world.size = [16, 16, 16]
input = [{{tick = 10, do = 'body', name = 'crate', box = [[4, 4, 4], [5, 5, 5]], material = 'stone'}}]
probe = [{{name = 'height', of = 'body.z', body = '{}'}}]
expect = [{{probe = 'height', tick = '0:20', max = 99}}]
)",
                                       name));
    }
};

TEST_F(FalsePass, ANameThatNeverExistsIsAnError) {
    write_yard("crtae");
    for (const char* command : {"run yard.toml --record a.rtk", "run yard.toml --ticks 5", "run yard.toml --from 15",
                                "check yard.toml --update"}) {
        EXPECT_THAT(expect_exit(2, fmt::format("retick {}", command)).all(),
                    AllOf(HasSubstr("yard.toml:5: "), HasSubstr("the body \"crtae\"")));
    }
    EXPECT_THAT(shell("retick run yard.toml").err, HasSubstr("did you mean \"crate\""));
    EXPECT_EQ(files(), "flood.toml yard.toml");
}

TEST_F(FalsePass, NoProbeTakesANameOrAnIdThatStandsForNothing) {
    std::vector<std::string> systems;
    std::vector<std::string> probes;
    for (const Json& system : json_of("retick describe")["systems"].items()) {
        systems.push_back(system["name"].text());
        for (const Json& probe : system["probes"].items()) {
            for (const Json& key : probe["keys"].items()) {
                const std::string name = key["name"].text();
                if (key["type"].text() != "text" && name != "id") continue;
                probes.push_back(
                    fmt::format("of = '{}'\n{} = {}\n", probe["name"].text(), name, name == "id" ? "7" : "'nothing'"));
            }
        }
    }
    EXPECT_GE(probes.size(), 20U);
    for (const std::string& probe : probes) {
        write("a.toml", fmt::format("ticks = 0\nsystems = {}\nworld.size = [32, 32, 16]\n[[probe]]\nname = 'p'\n{}",
                                    Json(systems).to_string(), probe));
        EXPECT_THAT(expect_exit(2, "retick run a.toml").err,
                    testing::AnyOf(HasSubstr("nothing"), HasSubstr("exists at no tick")))
            << probe;
    }
}

TEST_F(FalsePass, ANameMayComeLateOrLieBeyondAPartOfTheRun) {
    write_yard("crate");
    EXPECT_EQ(succeed("retick run yard.toml --record a.rtk").err, "");
    EXPECT_EQ(succeed("retick run yard.toml --from 15").err, "");
    EXPECT_THAT(succeed("retick run yard.toml --ticks 5").err, HasSubstr("the body \"crate\""));
    succeed("retick run a.rtk --ticks 5 && retick trim a.rtk --ticks 0:5 --out t.rtk && retick check t.rtk");
    succeed("retick extract t.rtk --out t.toml && retick run t.toml");
    EXPECT_THAT(read("t.toml"), HasSubstr("# name = \"height\""));
    succeed("retick trim a.rtk --ticks 12:20 --out t.rtk && retick extract t.rtk --out t.toml");
    EXPECT_EQ(json_of("retick run t.toml")["probes"].keys().size(), 1U);
}

TEST_F(FalsePass, ARunOfAReplayThatDiffersFails) {
    succeed("retick run flood.toml --keyframes 10 --record bad.rtk --fault 17:commands:terrain.material:70,5,12");
    const Json json = json_of("retick run bad.rtk", 1);
    EXPECT_FALSE(json["passed"].flag());
    EXPECT_EQ(json["first_bad_tick"].integer(), 17);
    expect_exit(1, "retick run bad.rtk --from 18 --quiet");
    EXPECT_TRUE(json_of("retick run bad.rtk --ticks 16")["passed"].flag());
}

TEST_F(FalsePass, ARunSaysHowManyExpectationsItSkipped) {
    write("a.toml",
          "expect = [{probe = 'ledger', tick = 5, max = 0}, {probe = 'ledger', tick = '0:40', max = 0},\n"
          "          {probe = 'ledger', tick = 35, max = 0}, {probe = 'ledger', tick = '36:40', max = 0}]\n" +
              small_flood());
    const auto skipped = [&](const std::string& words) {
        return json_of("retick run " + words)["skipped_expectations"].integer();
    };
    EXPECT_EQ(skipped("a.toml --record a.rtk"), 0);
    EXPECT_EQ(skipped("a.toml --ticks 30"), 2);
    EXPECT_EQ(skipped("a.rtk --from 6"), 1);
    EXPECT_EQ(skipped("a.rtk --from 6 --ticks 30"), 3);
    succeed("retick trim a.rtk --ticks 10:35 --out t.rtk");
    EXPECT_EQ(skipped("t.rtk"), 2);
    EXPECT_THAT(succeed("retick run a.toml --ticks 30").err, HasSubstr("skipped 2 expectations"));
}

TEST_F(FalsePass, OnlyATruePrefixIsUnfinished) {
    succeed("retick run flood.toml --record a.rtk --keyframes 10");
    const std::string whole = read("a.rtk");
    const std::string prefix = whole.substr(0, whole.size() - 1000);
    write("cut.rtk", prefix);
    EXPECT_FALSE(json_of("retick verify cut.rtk")["complete"].flag());
    for (const std::string& bytes : {prefix + std::string(1000, '\0'), whole + "more"}) {
        write("bad.rtk", bytes);
        for (const char* command : {"verify", "info", "check", "run", "run --from 30", "diff a.rtk"})
            EXPECT_THAT(expect_exit(2, fmt::format("retick {} bad.rtk", command)).all(), HasSubstr("damaged"));
        EXPECT_THAT(succeed("retick inspect bad.rtk").err, HasSubstr("damaged"));
    }
    write("none.rtk", whole.substr(0, Replay(path("a.rtk")).keyframe_for(0).offset));
    EXPECT_THAT(expect_exit(2, "retick verify none.rtk").err, HasSubstr("before its first tick"));
}

TEST_F(FalsePass, WhatIsMadeOfAFlawedReplaySaysSo) {
    succeed("retick run flood.toml --record a.rtk --keyframes 10 && retick note a.rtk --tick 3 'the wall'");
    const std::string whole = read("a.rtk");
    const std::size_t middle = Replay(path("a.rtk")).keyframe_for(20).offset;
    write("cut.rtk", whole.substr(0, middle));
    write("late.rtk", whole.substr(0, whole.size() - 3));
    write("zeros.rtk", whole.substr(0, middle) + std::string(whole.size() - middle, '\0'));
    write("hole.rtk", std::string(whole).replace(middle, 8, 8, '\0'));
    const std::vector<std::pair<std::string, std::string>> flaws{
        {"a", ""}, {"cut", "incomplete"}, {"late", "incomplete"}, {"zeros", "damaged"}, {"hole", "damaged"}};
    for (const auto& [name, word] : flaws) {
        for (const char* command : {"extract --out e.toml", "rebase --out r.rtk", "trim --ticks 0:20 --out t.rtk"}) {
            const ProgramRun run = succeed(fmt::format("retick {} {}.rtk --json", command, name));
            EXPECT_EQ(run.json()["complete"].flag(), word.empty()) << command << name;
            EXPECT_THAT(run.err, HasSubstr(word)) << command << name;
            EXPECT_EQ(run.err.empty(), word.empty()) << command << name;
        }
    }
    EXPECT_EQ(final_hash("e.toml"), final_hash("flood.toml --ticks 20"));
    succeed("retick verify r.rtk && retick verify t.rtk");
    EXPECT_THAT(succeed("retick info t.rtk").out, HasSubstr("the wall"));
}

}  // namespace
}  // namespace retick
