#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Merge : public testing::Test, public Workspace {
protected:
    Merge() {
        write("scenarios/a.toml", "data = ['data/mine.toml']\n" + small_flood());
        write("scenarios/b.toml", small_flood());
        write("scenarios/data/mine.toml", "[materials.stone]\ngrain = 0.1");
    }

    /// Runs two shards with a line of the shell between them, and merges them.
    ProgramRun merged(const std::string& command, const std::string& between = ":") const {
        shell(fmt::format("rm -rf parts; {0} --shard 1/2 --out parts/1; {1}; {0} --shard 2/2 --out parts/2", command,
                          between));
        return shell("retick merge parts --out all --json");
    }

    void expect_refused(const std::string& command, const std::string& between, const std::string& named) const {
        const ProgramRun run = merged(command, between);
        EXPECT_EQ(run.exit_code, 2) << between;
        EXPECT_THAT(run.err, AllOf(HasSubstr("shard 2 and shard 1"), HasSubstr("they differ in " + named))) << between;
    }
};

TEST_F(Merge, JoinsChecksIntoOneReportThatNamesFilesWhereTheyAre) {
    shell(
        "retick check scenarios/a.toml --update; mkdir all; echo mine >diary; ln -s ../diary all/result.json; ln -s "
        "../diary all/junit.xml");
    const ProgramRun run = merged("retick check");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_EQ(run.json()["missing_shards"].to_string(), "[]");
    EXPECT_EQ(run.json()["scenarios"].items().at(1)["replay"].text(), "all/b/b.rtk");
    EXPECT_EQ(shell("rm -r parts; retick verify " + run.detail("replay")).exit_code, 0);
    EXPECT_THAT(read("all/report.html"), AllOf(HasSubstr("1 passed, 1 failed"), Not(HasSubstr("parts/"))));
    EXPECT_THAT(read("all/junit.xml"), AllOf(HasSubstr(R"(tests="2" failures="1")"), Not(HasSubstr("parts/"))));
    EXPECT_EQ(read("diary"), "mine\n");
}

TEST_F(Merge, CopiesNothingThatALinkInAShardPointsAt) {
    write("diary", "mine");
    const ProgramRun run = merged("retick check --no-frames", "ln -s ../../diary parts/1/log");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(files("all"), AllOf(HasSubstr("a/a.rtk"), Not(HasSubstr("log"))));
}

TEST_F(Merge, CopiesNoFileThatTheResultsDoNotName) {
    write("diary.txt", "mine");
    write("a/notes.txt", "mine");
    EXPECT_EQ(shell("retick check --shard 1/1 --out .; retick merge . --out all").exit_code, 1);
    EXPECT_EQ(files("all"), "a/a.rtk b/b.rtk junit.xml report.html result.json");
}

TEST_F(Merge, RefusesChecksOfOtherScenariosDataGoldensOrOptions) {
    shell("retick check --update");
    EXPECT_EQ(merged("retick check", "sed -i 's/$/\\r/' scenarios/a.toml golden/a/hashes.txt").exit_code, 0);
    expect_refused("retick check", "sed -i s/0.1/0.2/ scenarios/data/mine.toml", "the scenario \"a\"");
    expect_refused("retick check", "sed -i 's/radius = 5/radius = 4/' scenarios/a.toml", "the scenario \"a\"");
    expect_refused("retick check", "rm -r golden/a", "the golden of \"a\"");
    expect_refused("retick check", "cp scenarios/b.toml scenarios/c.toml", "the golden of \"c\", the scenario \"c\"");
    expect_refused("retick check $fault", "fault='--fault 5:water:water.volume:3,3'", "--fault");
    EXPECT_FALSE(Json::parse(read("all/result.json"))["passed"].flag());
    EXPECT_THAT(read("all/report.html"), HasSubstr("<title>Retick: Failed: "));
    EXPECT_THAT(read("all/junit.xml"), HasSubstr(R"(errors="1")"));
}

TEST_F(Merge, RefusesShardsOfAnotherReplayScenarioOrCamera) {
    const std::string edit = "echo '[[input]]\ntick = 9\ndo = \"dig\"\nat = [1, 1, 1]\nradius = 1' >>scenarios/b.toml";
    const std::string record = "retick run scenarios/b.toml --record b.rtk --keyframes 10";
    shell(record);
    EXPECT_EQ(merged("retick verify ${name:-b}.rtk", "cp b.rtk c.rtk; name=c").exit_code, 0);
    expect_refused("retick verify b.rtk", edit + "; " + record, "the replay");
    expect_refused("retick fuzz scenarios/b.toml --runs 2 --ticks 10", edit, "the scenario");
    write("cameras.toml", "[[frame]]\nname = 'c'\nsize = [8, 8]\nquality = 'draft'\n");
    const std::string render = "retick render scenarios/b.toml --ticks 0:1 --cameras cameras.toml";
    expect_refused(render, edit, "the scenario");
    expect_refused(render, "echo 'fov = 30' >>cameras.toml", "the cameras");
}

TEST_F(Merge, SaysNothingPassedWhenAShardIsMissingOrEndedInAnError) {
    shell("retick check --update");
    EXPECT_EQ(merged("retick check").exit_code, 0);
    const ProgramRun run = shell("retick check --shard 2/2 --out parts/2 --bogus; retick merge parts --out all");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.out + read("all/report.html"),
                AllOf(HasSubstr("Failed: missing 1 shard"), Not(HasSubstr("0 failed"))));
    EXPECT_THAT(read("all/junit.xml"), HasSubstr(R"(errors="1")"));
}

TEST_F(Merge, NamesAFuzzersReplayWhereItIs) {
    const ProgramRun run = merged("retick fuzz scenarios/b.toml --runs 2 --ticks 10 --fault 5:water:water.volume:3,3");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.out, Not(HasSubstr("parts/")));
    EXPECT_TRUE(has(run.json()["failure"]["replay"].text()));
}

}  // namespace
}  // namespace retick
