// What `check` tells whoever reviews a change. The system `tunable` adds its gain each tick, so its total is known.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/golden/probe_samples.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string counting(int ticks, std::string_view rest = {}) {
    return fmt::format(
        "ticks = {}\nsystems = ['tunable']\nworld.size = [8, 8, 8]\n"
        "probe = [{{name = 'sum', of = 'tunable.total'}}, {{name = 'no \"leak\"', of = 'ledger.error'}}]\n{}\n",
        ticks, rest);
}

class Review : public testing::Test, public Workspace {
protected:
    ProgramRun check(int gain, const std::string& options, int exit_code) const {
        ProgramRun run = shell(fmt::format("RETICK_GAIN={} retick_buggy check {}", gain, options));
        EXPECT_EQ(run.exit_code, exit_code) << options << "\n" << run.all();
        return run;
    }

    static Json first_of(const ProgramRun& run) { return run.json()["scenarios"].items().at(0); }
};

TEST_F(Review, ARunGoesOnAndGivesEachProbeBeforeAndAfterAsAnUpdateDoes) {
    write("scenarios/a.toml", counting(100, "expect = [{probe = 'sum', tick = 100, min = 150, max = 350}]"));
    check(2, "--update", 0);
    EXPECT_THAT(read("golden/a/probes.txt"),
                AllOf(HasSubstr("\nsum at 50 = 100\n"), HasSubstr("\nsum at 100 = 200\n")));

    const ProgramRun run = check(3, "--json --out out", 1);
    const Json result = first_of(run);
    EXPECT_EQ(result["ticks"].integer(), 100);
    EXPECT_EQ(result["ticks_compared"].integer(), 2);
    ASSERT_EQ(result["changes"].items().size(), 1U);
    EXPECT_THAT(result["changes"].to_string(), HasSubstr(R"({"probe":"sum","tick":100,"before":200.0,"after":300.0,)"));
    EXPECT_EQ(run.detail("sum"), "200 -> 300 at tick 100, still within 150 to 350");
    EXPECT_EQ(result["series"]["golden"]["probes"]["sum"].items().back().number(), 200);
    EXPECT_THAT(read("out/report.html"), HasSubstr(R"(<td class="note">still within)"));

    for (const char* options : {"", "--update"}) {
        const ProgramRun refused = check(4, options, 1);
        EXPECT_EQ(refused.detail("sum"), "200 -> 400 at tick 100, not within 150 to 350");
        EXPECT_THAT(refused.detail("expect"), HasSubstr("sum is 400 at tick 100"));
        EXPECT_EQ(refused.detail("accept"), "");
    }
    const ProgramRun update = check(3, "--update", 0);
    for (const char* label : {"fields", "moved", "sum"}) EXPECT_EQ(update.detail(label), run.detail(label));
    EXPECT_EQ(first_of(check(2, "--update --json", 0))["changes"].items().at(0)["before"].number(), 300);
    EXPECT_EQ(first_of(check(2, "--json", 0))["changes"].to_string(), "[]");
}

TEST_F(Review, ComparesAtTheGoldensTicksAndTellsADifferenceThatHeals) {
    write("scenarios/a.toml", counting(33));
    check(2, "--update", 0);
    write("scenarios/a.toml", counting(900));
    EXPECT_EQ(check(3, "", 1).detail("sum"), "66 -> 99 at tick 33");

    const auto paid = [](int coins) {
        return fmt::format(
            "ticks = 9\nsystems = ['lax']\nworld.size = [8, 8, 8]\nprobe = [{{name = 'debt', of = 'lax.violations'}}]\n"
            "input = [{{tick = 3, do = 'pay', coins = {}}}, {{tick = 6, do = 'pay', coins = 5}}]",
            coins);
    };
    write("scenarios/a.toml", paid(1));
    check(0, "--update", 0);
    write("scenarios/a.toml", paid(-1));
    EXPECT_EQ(check(0, "", 1).detail("debt"), "0 -> 1 at tick 5");
}

TEST_F(Review, SamplesAreCheckedThemselvesAndOnlyOursAreRemoved) {
    write("scenarios/a.toml", counting(9));
    write("golden/a/probes.txt", "mine");
    check(2, "--update", 0);
    EXPECT_EQ(read("golden/.kept/a/probes.txt"), "mine");
    EXPECT_EQ(first_of(shell("RETICK_GAIN=2 RETICK_BIAS=1 retick_buggy check --json"))["cause"].text(), "probe");
    shell("sed -i 's/$/\\r/' golden/a/probes.txt");
    check(2, "", 0);
    shell("sed -i '$d' golden/a/probes.txt");
    EXPECT_THAT(check(2, "", 2).out, HasSubstr("probes.txt:"));
    shell("rm golden/a/probes.txt");
    check(2, "", 1);
    check(2, "--update", 0);
    write("scenarios/a.toml",
          "ticks = 9\nsystems = ['tunable']\nworld.size = [8, 8, 8]\nprobe = [{name = 'sum', of = 'ledger.error'}]");
    EXPECT_TRUE(first_of(check(2, "--json", 0))["changes"].items().at(0)["redefined"].flag());
    shell("mv scenarios/a.toml scenarios/b.toml");
    check(2, "--update", 0);
    EXPECT_FALSE(has("golden/a"));
}

TEST_F(Review, AReplayIsComparedWithItsKeyframesToItsEnd) {
    write("a.toml", small_flood() + "[[expect]]\nprobe = 'ledger'\ntick = 40\nmin = 0\nmax = 0\n");
    const ProgramRun run = shell(
        "retick run a.toml --record a.rtk --quiet && retick check a.rtk --json --out out --fault "
        "7:water:water.volume:3,3");
    const Json result = first_of(run);
    EXPECT_EQ(result["first_bad_tick"].integer(), 7);
    EXPECT_EQ(result["ticks"].integer(), 40);
    EXPECT_EQ(result["failed_expectations"].items().at(0)["tick"].integer(), 40);
    EXPECT_EQ(result["changes"].items().at(0)["before"].number(), 0.5);  // 20 x 40 x 5 voxels of 5 cm
    EXPECT_EQ(result["series"]["ticks"].items().back().integer(), 40);
}

TEST_F(Review, JobsChangeNoOutputAndACrashOrHangCostsOnlyItself) {
    const std::string brittle = "ticks = 9\nsystems = ['brittle']\nworld.size = [8, 8, 8]\n[[input]]\ntick = 7\n";
    write("scenarios/a.toml", counting(9));
    write("scenarios/c.toml", counting(900, "tunable.gain = 1"));
    write("scenarios/e.toml", counting(90, "tunable.gain = 1"));
    check(2, "--update", 0);
    shell("sed -i 's/^work hash.bytes .*/work hash.bytes 1/' golden/[ce]/hashes.txt");
    write("scenarios/b.toml", brittle + "do = 'hang'");
    write("scenarios/d.toml", brittle + "do = 'crash'");
    const ProgramRun alone = check(3, "--timeout 2 --summary 1.md --jobs 1 2>&1", 1);
    EXPECT_THAT(alone.out, AllOf(HasSubstr("more work"), HasSubstr("2 passed, 3 failed")));
    EXPECT_EQ(check(3, "--timeout 2 --summary 4.md --jobs 4 2>&1", 1).out, alone.out);
    EXPECT_EQ(read("4.md"), read("1.md"));
}

TEST_F(Review, RepeatTellsAFlakyScenarioFromAChangedOne) {
    write("scenarios/a.toml", counting(9));
    write("scenarios/b.toml", counting(9));
    check(2, "--update --repeat 3", 0);
    write("scenarios/b.toml", counting(9, "tunable.clock_tick = 4"));
    shell(
        "retick_buggy run scenarios/b.toml --record scenarios/c.rtk; retick_buggy run scenarios/a.toml --record "
        "scenarios/d.rtk");
    const std::vector<Json> results = check(3, "--repeat 3 --json", 1).json()["scenarios"].items();
    ASSERT_EQ(results.size(), 4U);
    EXPECT_EQ(results[0]["cause"].text(), "simulation");
    EXPECT_EQ(results[1]["cause"].text(), "flaky");
    EXPECT_EQ(results[1]["first_bad_tick"].integer(), 4);
    EXPECT_EQ(results[2]["cause"].text(), "flaky");
    EXPECT_EQ(results[3]["status"].text(), "pass");
}

TEST_F(Review, ASummaryOutlivesShardsAndNeverStaysGreen) {
    write("scenarios/a.toml", counting(9));
    write("scenarios/b.toml", counting(9, "tunable.gain = 1"));
    check(2, "--update", 0);
    check(3, "--shard 1/2 --out parts/1", 1);
    check(3, "--shard 2/2 --out parts/2", 0);
    shell("retick_buggy merge parts --out all --summary s.md");
    EXPECT_THAT(read("s.md"), AllOf(HasSubstr("1 of 2 scenarios changed"), HasSubstr("tunable.gain 2 -> 3"),
                                    HasSubstr("| sum | 9 | 18 | 27 | +50 % |")));
    check(2, "--summary s.md", 0);
    EXPECT_THAT(read("s.md"), HasSubstr("no change in 2 scenarios"));
    check(2, "--summary s.md nowhere", 2);
    EXPECT_THAT(read("s.md"), AllOf(HasSubstr("the check failed"), Not(HasSubstr("no change"))));
}

TEST(ProbeSamplesText, KeepsOnlyTheLinesThatSaySomethingAndReadsBack) {
    const ProbeSamples samples{{0, 10, 20, 30}, {{"pond", 1, {0, 0, "-6.82", "-6.82"}}, {"a b = 1", 2, {3, 3, 3, 3}}}};
    EXPECT_EQ(samples.to_string(),
              "retick probes 1\nticks 0 10 20 30\n\npond keys 00000001\npond at 0 = 0\npond at 20 = -6.82\n"
              "pond at 30 = -6.82\n\n\"a b = 1\" keys 00000002\n\"a b = 1\" at 0 = 3\n\"a b = 1\" at 30 = 3\n");
    EXPECT_EQ(ProbeSamples::parse(samples.to_string(), {}), samples);
}

}  // namespace
}  // namespace retick
