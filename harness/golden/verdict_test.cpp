// What `check` must never do: pass what it did not compare, lose a file, or blame the wrong thing.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/testing/workspace.hpp"
#include "render/image.hpp"

namespace retick {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view tunable = "ticks = 9\nsystems = ['tunable']\nworld.size = [8, 8, 8]\n";
constexpr std::string_view two_frames =
    "[[frame]]\nname = 'view'\nticks = [0, 9]\nsize = [16, 12]\nquality = 'draft'\n";
constexpr std::string_view bare = "ticks = 9\nsystems = []\nworld.size = [8, 8, 8]\n";

class CheckVerdict : public testing::Test, public Workspace {
protected:
    ProgramRun ends_with(int exit_code, const std::string& line) const {
        ProgramRun run = shell(line);
        EXPECT_EQ(run.exit_code, exit_code) << line << "\n" << run.all();
        return run;
    }
};

TEST_F(CheckVerdict, FollowsLinksToFoldersOnceAndRefusesALinkToNothing) {
    write("scenarios/a.toml", bare);
    write("elsewhere/b.toml", bare);
    const ProgramRun run = ends_with(
        1,
        "ln -s ../elsewhere scenarios/more; ln -s . scenarios/loop; ln -s ../scenarios elsewhere/back; retick check");
    EXPECT_THAT(run.out, AllOf(HasSubstr("scenarios/more/b.toml"), HasSubstr("0 passed, 2 failed")));
    EXPECT_THAT(ends_with(2, "rm -r elsewhere; retick check").err,
                HasSubstr("scenarios/more: this link leads nowhere"));
}

TEST_F(CheckVerdict, AGoldenThatNothingClaimsFailsOnlyItsOwnSuite) {
    for (const char* name : {"scenarios/a.toml", "scenarios/deep/b.toml", "others/c.toml"}) write(name, bare);
    ends_with(0, "retick check scenarios others --update && retick check && retick check scenarios/deep");
    write("golden/b/notes.txt", "mine");
    const ProgramRun run = ends_with(1, "rm scenarios/deep/b.toml; retick check --junit results.xml");
    EXPECT_THAT(run.out, HasSubstr("no scenario claims the golden golden/b"));
    EXPECT_THAT(read("results.xml"), HasSubstr(R"(type="unclaimed")"));
    ends_with(0, "retick check scenarios/a.toml && retick check others");
    ends_with(1, run.detail("repeat"));
    ends_with(0, run.detail("accept") + " && retick check");
    EXPECT_EQ(files("golden"), "a/hashes.txt b/notes.txt c/hashes.txt");
}

TEST_F(CheckVerdict, ABackupDoesNotClaimAGoldenOfFormatOneAndLoneImagesAreNamed) {
    write("scenarios/a.toml", bare);
    write("scenarios/deep/b.toml", bare);
    ends_with(0,
              "retick check --update && sed -Ei '1s/2/1/; /^(of|written|setting|entry|steps) /d' golden/*/hashes.txt");
    ends_with(0, "retick check && retick check scenarios/deep");
    const ProgramRun run = ends_with(1, "mkdir backup; mv scenarios/deep/b.toml backup; retick check");
    EXPECT_EQ(run.detail("accept"), "");
    ends_with(1, "retick check --update");
    const std::string choice = run.detail("either");
    EXPECT_THAT(ends_with(0, choice.substr(choice.find(": ") + 2)).out, HasSubstr("no hash changed"));
    write("golden/c/view_000000.png", "");
    EXPECT_THAT(ends_with(0, "retick check").err, HasSubstr("golden/c: nothing checks these images"));
}

TEST_F(CheckVerdict, UpdateRemovesAnUnclaimedFrameAndNoFileOfTheUsers) {
    write("scenarios/a.toml", std::string(bare).append(two_frames));
    ends_with(0,
              "retick check --update && cd golden/a && cp view_000009.png mine_000009.png && cp view_000009.png "
              "photo_20240101.png");
    write("scenarios/a.toml", bare);
    EXPECT_THAT(ends_with(1, "retick check").out, HasSubstr("golden/a/view_000009.png"));
    ends_with(0, "retick check scenarios/a.toml && retick check --update && retick check");
    EXPECT_EQ(files("golden"), "a/hashes.txt a/mine_000009.png a/photo_20240101.png");
}

TEST_F(CheckVerdict, NamesAndWritesEveryFrameThatAnUpdateWouldAccept) {
    write("scenarios/a.toml", std::string(bare).append(two_frames));
    const auto expect_both = [&] {
        const ProgramRun run = ends_with(1, "rm -rf out; retick check --out out --json");
        const std::vector<Json> frames = run.json()["scenarios"].items().at(0)["differing_frames"].items();
        ASSERT_EQ(frames.size(), 2U);
        for (const Json& named : frames) {
            EXPECT_EQ(decode_png(read_file(path(named["actual"].text()))).width, 16);
            EXPECT_THAT(run.err, HasSubstr(named["actual"].text()));
            EXPECT_THAT(read("out/report.html"), HasSubstr(named["name"].text()));
        }
    };
    expect_both();
    ends_with(0, "retick check --update && rm golden/a/view_000000.png");
    write_file(path("golden/a/view_000009.png"), encode_png({1, 1, {1, 2, 3}}));
    expect_both();
    write("scenarios/a.toml",
          std::string(bare) + "input = [{tick = 1, do = 'fill', box = [[0, 0, 0], [3, 3, 3]], material = 'stone'}]\n" +
              std::string(two_frames));
    expect_both();
}

TEST_F(CheckVerdict, NoReportSaysPassedAfterAnotherExitThanZero) {
    write("scenarios/a.toml", bare);
    const std::string check = "retick check --out out --junit results.xml ";
    ends_with(0, "retick check --update");
    for (const char* mistake :
         {"nowhere", "--bogus", "--shard 9/2", "--threads many", "--fault 5:water:water.volume:1,1", ">/dev/full"}) {
        ends_with(0, check);
        EXPECT_THAT(read("out/report.html"), HasSubstr("1 passed, 0 failed"));
        EXPECT_NE(shell(check + mistake).exit_code, 0) << mistake;
        EXPECT_THAT(read("out/report.html"), AllOf(HasSubstr("<title>Retick: Failed: "), Not(HasSubstr("0 failed"))))
            << mistake;
        EXPECT_THAT(read("results.xml"), HasSubstr(R"(errors="1")")) << mistake;
    }
    ends_with(0, check);
    write("scenarios/b.toml", "ticks = 9\nsystems = ['endless']\nworld.size = [8, 8, 8]");
    ends_with(0,
              "retick_buggy check --out out --junit results.xml & until ! grep -q 'errors=\"0\"' results.xml; do sleep "
              "0.01; done; kill -9 $!");
    EXPECT_THAT(read("out/report.html"), HasSubstr("has not finished"));
    ends_with(2, "retick check --junit scenarios/a.toml");
    EXPECT_EQ(read("scenarios/a.toml"), bare);
}

TEST_F(CheckVerdict, OutRemovesAndReplacesOnlyWhatItWroteThere) {
    write("scenarios/a.toml", bare);
    write("a/a.rtk", "mine");
    write("report.html", "my page");
    const ProgramRun run = ends_with(1, "retick check --out .");
    EXPECT_EQ(read(".kept/report.html"), "my page");
    ends_with(0, "retick verify " + run.detail("replay") + " && cp -a " + run.detail("replay") + " a/a.copy.rtk");
    ends_with(0, "retick check --update && retick check --out .");
    EXPECT_EQ(read("a/a.rtk"), "mine");
    EXPECT_TRUE(has("a/a.copy.rtk"));
    EXPECT_FALSE(has(run.detail("replay")));
}

TEST_F(CheckVerdict, UpdateReplacesALinkAndLeavesItsTarget) {
    write("scenarios/a.toml", std::string(bare).append(two_frames));
    write("diary", "mine");
    ends_with(0,
              "mkdir -p golden/a out; ln -s ../diary out/report.html; for name in hashes.txt view_000009.png; do "
              "ln -s ../../diary golden/a/$name; done; retick check --update --out out && retick check");
    EXPECT_EQ(read("diary"), "mine");
    EXPECT_EQ(shell("find . -type l").out, "");
}

TEST_F(CheckVerdict, UpdateRefusesARunThatDoesNotRepeat) {
    write("scenarios/a.toml", tunable);
    ends_with(0, "retick_buggy check --update");
    const std::string golden = read("golden/a/hashes.txt");
    write("scenarios/a.toml", std::string(tunable) + "tunable.clock_tick = 4");
    const ProgramRun run = ends_with(1, "retick_buggy check --update --json");
    const Json result = run.json()["scenarios"].items().at(0);
    EXPECT_EQ(result["cause"].text(), "flaky");
    EXPECT_EQ(result["first_bad_tick"].integer(), 4);
    EXPECT_EQ(run.detail("fields"), "tunable.total");
    EXPECT_THAT(run.err, AllOf(Not(HasSubstr("rules version")), Not(HasSubstr("accept"))));
    EXPECT_THAT(ends_with(1, run.detail("repeat")).out, HasSubstr("does not repeat"));
    EXPECT_EQ(read("golden/a/hashes.txt"), golden);
}

TEST_F(CheckVerdict, NamesTheDefaultOrTheDataEntryThatMoved) {
    write("scenarios/a.toml", tunable);
    write("scenarios/b.toml", std::string(bare) +
                                  "data = ['data/mine.toml']\n"
                                  "build = [{do = 'fill', box = [[0, 0, 0], [1, 1, 1]], material = 'chalk'}]");
    write("scenarios/data/mine.toml", "[materials.chalk]\nid = 200\ncolour = '#ffffff'");
    ends_with(0, "retick_buggy check --update");
    const ProgramRun run = ends_with(1, "RETICK_GAIN=3 retick_buggy check");
    EXPECT_EQ(run.detail("moved"), "tunable.gain 0 -> 3");
    EXPECT_THAT(run.detail("accept"), StartsWith("retick_buggy check "));
    EXPECT_EQ(ends_with(1, "sed -i s/200/201/ scenarios/data/mine.toml; retick_buggy check").detail("moved"),
              "data materials.chalk");
}

TEST_F(CheckVerdict, PrintsOnlyCommandsThatWork) {
    write("scenarios/a.toml", small_flood());
    write(
        "scenarios/-b.toml",
        std::string(bare) + "probe = [{name = 'e', of = 'ledger.error'}]\nexpect = [{probe = 'e', tick = 1, min = 1}]");
    const std::string check = "cd scenarios; retick check . --golden=-g --fault 30:water:water.volume:3,3";
    const ProgramRun run = ends_with(1, check);
    EXPECT_THAT(run.detail("repeat"), Not(HasSubstr("--fault")));
    ends_with(1, "cd scenarios; " + run.detail("repeat"));
    EXPECT_THAT(run.out, AllOf(HasSubstr("a.toml --golden ./-g --fault 30:"), Not(HasSubstr("accept"))));
}

}  // namespace
}  // namespace retick
