#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/testing/workspace.hpp"
#include "render/image.hpp"

namespace retick {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view frame = "[[frame]]\nname = 'view'\nticks = [0, 40]\nsize = [48, 32]\n";

class Check : public testing::Test, public Workspace {
protected:
    void make_golden(std::string_view extra = {}) const {
        write("scenarios/flood.toml", small_flood().append(extra));
        ASSERT_EQ(shell("retick check --update").exit_code, 0);
    }

    /// The result of the first scenario.
    Json check(const std::string& options, int exit_code) const {
        const ProgramRun run = shell("retick check --json " + options);
        EXPECT_EQ(run.exit_code, exit_code) << run.all();
        EXPECT_EQ(run.json()["passed"].flag(), exit_code == 0);
        return run.json()["scenarios"].items().at(0);
    }
};

TEST_F(Check, FailsWithoutAGoldenAndWritesNone) {
    write("scenarios/flood.toml", small_flood());
    EXPECT_EQ(check("", 1)["cause"].text(), "no-golden");
    EXPECT_EQ(files(), "scenarios/flood.toml");
}

TEST_F(Check, PassesAfterAnUpdateOnAnyThreadsWithOrWithoutFrames) {
    make_golden(frame);
    EXPECT_EQ(files("golden"), "flood/hashes.txt flood/probes.txt flood/view_000000.png flood/view_000040.png");
    const Json result = check("--threads 1", 0);
    EXPECT_EQ(result["status"].text(), "pass");
    EXPECT_EQ(result["ticks_compared"].integer(), 41);
    EXPECT_EQ(result["frames_compared"].integer(), 2);
    EXPECT_TRUE(result["cause"].is_null() && result["first_bad_tick"].is_null() && result["fields"].is_null());
    EXPECT_GT(result["timings"]["systems"]["water"].number(), 0);
    EXPECT_EQ(check("--threads 7 --no-frames", 0)["frames_compared"].integer(), 0);
    EXPECT_THAT(shell("retick check --update").out, HasSubstr("nothing to update"));
}

TEST_F(Check, NamesTheExactTickAndFieldOfAFault) {
    make_golden();
    for (const int tick : {0, 1, 17, 40}) {
        const Json result = check("--fault " + std::to_string(tick) + ":water:water.volume:3,3", 1);
        EXPECT_EQ(result["cause"].text(), "simulation");
        EXPECT_EQ(result["first_bad_tick"].integer(), tick);
        EXPECT_EQ(result["ticks_compared"].integer(), tick + 1);
        EXPECT_THAT(result["fields"].texts(), ElementsAre("water.volume"));
    }
    EXPECT_THAT(check("--fault 9:water:terrain.material:60,3,12", 1)["fields"].texts(),
                ElementsAre("terrain.material"));
}

TEST_F(Check, RefusesAFaultThatProvesNothing) {
    make_golden();
    for (const char* options : {"41:water:water.volume:3,3", "5:water:water.volume:300,3", "5:water:water.volum:3,3",
                                "5:water:water.volume:3,3 --update", "5:water"}) {
        EXPECT_EQ(shell(std::string("retick check --fault ") + options).exit_code, 2) << options;
    }
}

TEST_F(Check, BlamesTheRendererWhenOnlyPixelsDiffer) {
    make_golden(frame);
    Image image = decode_png(read_file(path("golden/flood/view_000040.png")));
    image.rgb[100] ^= 1;
    write_file(path("golden/flood/view_000040.png"), encode_png(image));

    const Json result = check("--out out", 1);
    EXPECT_EQ(result["cause"].text(), "renderer");
    EXPECT_EQ(result["differing_frames"].items().at(0)["pixels"].integer(), 1);
    EXPECT_THAT(files("out/flood"),
                HasSubstr("view_000040.actual.png view_000040.difference.png view_000040.expected.png"));
    EXPECT_EQ(decode_png(read_file(path("out/flood/view_000040.expected.png"))), image);
    EXPECT_THAT(shell("retick check --update").out, HasSubstr("view_000040.png changed"));
    check("", 0);
}

TEST_F(Check, FailsOnAMissingFrameOrTickAndRemovesStaleFrames) {
    make_golden(frame);
    EXPECT_EQ(shell("rm golden/flood/view_000000.png; touch golden/flood/notes.png").exit_code, 0);
    EXPECT_EQ(check("", 1)["cause"].text(), "no-golden");
    write("scenarios/flood.toml", "ticks = 41" + small_flood().substr(10));
    EXPECT_EQ(check("", 1)["cause"].text(), "no-golden");
    make_golden();
    EXPECT_EQ(files("golden"), "flood/hashes.txt flood/notes.png flood/probes.txt");
}

TEST_F(Check, SaysWhatMovedAndWarnsWhenNothingDid) {
    make_golden();
    write("scenarios/flood.toml", small_flood() + "[water]\ndamping = 0.5\n");
    EXPECT_THAT(shell("retick check").out, HasSubstr("moved   the scenario"));
    EXPECT_THAT(shell("retick check --update").err, Not(HasSubstr("warning")));

    const std::string spoil = "sed -i 's/^20 [0-9a-f]*/20 0123456789abcdef/' golden/flood/hashes.txt; ";
    EXPECT_THAT(shell(spoil + "retick check --update").all(), HasSubstr("no scenario, data or rules version did"));
    EXPECT_THAT(
        shell("sed -i 's/^rules water .*/rules water 0/' golden/flood/hashes.txt; " + spoil + "retick check").out,
        HasSubstr("water rules 0 -> "));
}

TEST_F(Check, UpdateCannotBlessAFailedExpectation) {
    write("scenarios/flood.toml", small_flood() + "[[expect]]\nprobe = 'volume'\ntick = '10:20'\nmax = 0.4\n");
    const Json result = check("--update", 1);
    EXPECT_EQ(result["cause"].text(), "expectation");
    EXPECT_EQ(result["first_bad_tick"].integer(), 10);
    EXPECT_EQ(result["failed_expectations"].items().at(0)["value"].number(), 0.5);  // 20 x 40 x 5 voxels of 5 cm
    EXPECT_FALSE(has("golden"));
}

TEST_F(Check, ReadsAGoldenWithWindowsLineEndsAndRefusesADamagedOne) {
    make_golden();
    EXPECT_EQ(shell("sed -i 's/$/\\r/' golden/flood/hashes.txt; retick check").exit_code, 0);
    EXPECT_EQ(shell("sed -i '$d' golden/flood/hashes.txt").exit_code, 0);
    EXPECT_THAT(check("", 2)["error"]["message"].text(), HasSubstr("damaged"));
    EXPECT_EQ(shell("retick check --update && retick check").exit_code, 0);
    EXPECT_THAT(shell("sed -i '1s/2/3/' golden/flood/hashes.txt; retick check").out, HasSubstr("use a newer retick"));
}

TEST_F(Check, ACrashOrHangOrBadFileFailsOnlyItsOwnScenario) {
    const std::string brittle = "ticks = 9\nsystems = ['brittle']\nworld.size = [8, 8, 8]\n[[input]]\ntick = 7\n";
    make_golden();
    write("scenarios/a.toml", brittle + "do = 'crash'");
    write("scenarios/deep/b.toml", brittle + "do = 'hang'");
    write("scenarios/c.toml", "ticks = [");
    write("scenarios/data/ignored.toml", "ticks = [");

    const ProgramRun run = shell("retick_buggy check --json --timeout 1.5 --junit results.xml");
    EXPECT_EQ(run.exit_code, 2);
    const std::vector<Json> results = run.json()["scenarios"].items();
    ASSERT_EQ(results.size(), 4U);
    EXPECT_EQ(results[0]["cause"].text(), "crash");
    EXPECT_EQ(results[0]["first_bad_tick"].integer(), 7);
    EXPECT_EQ(results[1]["cause"].text(), "timeout");
    EXPECT_EQ(results[2]["status"].text(), "error");
    EXPECT_EQ(results[3]["status"].text(), "pass");
    EXPECT_THAT(read("results.xml"), HasSubstr(R"(tests="4" failures="2" errors="1")"));
}

TEST_F(Check, ShardsCoverEachScenarioOnceAndOrphansAreListed) {
    make_golden();
    write("scenarios/other.toml", small_flood());
    EXPECT_EQ(check("--shard 1/3", 0)["name"].text(), "flood");
    EXPECT_EQ(check("--shard 2/3 --update", 0)["name"].text(), "other");
    EXPECT_EQ(shell("retick check --shard 3/3").out, "0 passed, 0 failed\n");
    const ProgramRun run = shell("rm scenarios/other.toml; retick check --json");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.json()["orphan_goldens"].texts(), ElementsAre("other"));
}

TEST_F(Check, RefusesTwoScenariosOfOneNameOrNone) {
    write("scenarios/flood.toml", small_flood());
    write("scenarios/copy.toml", "name = 'flood'\n" + small_flood());
    EXPECT_THAT(shell("retick check").err, HasSubstr("are both named \"flood\""));
    EXPECT_EQ(shell("mkdir empty; retick check empty").exit_code, 2);
}

TEST_F(Check, KeepsANameAsTextInXmlAndCommands) {
    write("scenarios/it's $(x).toml", "name = '<b>&\"'\n" + small_flood());
    const ProgramRun run = shell("retick check --junit results.xml");
    EXPECT_THAT(read("results.xml"), HasSubstr("name=\"&lt;b"));
    EXPECT_THAT(read("results.xml"), HasSubstr("&amp;&quot;\""));
    EXPECT_EQ(shell(run.detail("accept") + " && retick check").exit_code, 0);
}

TEST_F(Check, WithoutADeviceExits3AndPointsAtNoFrames) {
    make_golden(frame);
    const std::string no_driver = "VK_ICD_FILENAMES=/none VK_DRIVER_FILES=/none retick ";
    const ProgramRun run = shell(no_driver + "check");
    EXPECT_EQ(run.exit_code, 3);
    EXPECT_THAT(run.out, HasSubstr("--no-frames"));
    EXPECT_EQ(shell(no_driver + "check --no-frames").exit_code, 0);
    EXPECT_EQ(shell(no_driver + "doctor").exit_code, 3);
}

}  // namespace
}  // namespace retick
