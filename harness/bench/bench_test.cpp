#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "harness/bench/gate.hpp"
#include "harness/testing/workspace.hpp"
#include "sim/engine/math/random.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

TEST(Statistics, SpreadIgnoresAnOutlier) {
    const Spread spread = Spread::of({3, 100, 1, 2, 4});
    EXPECT_EQ(spread.median, 3);
    EXPECT_EQ(spread.deviation, 1);
    EXPECT_EQ(spread.max, 100);
}

TEST(Statistics, RatioHasTheBoundsOfWilcoxonsTable) {
    // For ten pairs at 0.005 the table's critical sum is 3, so the bounds are the fourth means from each end.
    std::vector<double> ratios;
    for (const double logarithm : {0, 1, 3, 7, 15, 31, 63, 127, 255, 511}) ratios.push_back(std::exp(logarithm / 1000));
    const Ratio ratio = Ratio::of(ratios);
    EXPECT_NEAR(std::log(ratio.low) * 1000, (0 + 3) / 2.0, 1e-9);
    EXPECT_NEAR(std::log(ratio.high) * 1000, (511 + 63) / 2.0, 1e-9);
    EXPECT_TRUE(std::isinf(Ratio::of(std::span(ratios).first(7)).high));
}

/// How many of 100 gates fail on a machine that drifts, jitters by 10 % and now and then stalls.
int failures_with(double slowdown) {
    int failures = 0;
    for (int trial = 0; trial < 100; ++trial) {
        int run = 0;
        const auto noisy = [&] {
            const Random random = Random(trial, "noise").with(++run);
            return (1 + run * 0.002) * (1 + random.between(-100, 100) / 1000.0) *
                   (random.with(0).below(10) == 0 ? 2 : 1);
        };
        failures += run_gate([&] { return noisy() * slowdown; }, noisy, {}).slower ? 1 : 0;
    }
    return failures;
}

TEST(Gate, CatchesATenthAndPassesAnEqualOrFasterProgram) {
    EXPECT_GE(failures_with(1.1), 90);
    EXPECT_LE(failures_with(1.0), 1);
    EXPECT_EQ(failures_with(0.8), 0);
}

class Bench : public testing::Test, public Workspace {
protected:
    Bench() { write("scenarios/flood.toml", small_flood()); }
};

TEST_F(Bench, ReportsMediansAndWritesATrace) {
    const Json result = shell("retick bench scenarios/flood.toml --runs 3 --trace trace.json --json").json();
    EXPECT_TRUE(result["passed"].flag());
    EXPECT_LE(result["spread"]["min"]["systems"]["water"].number(), result["timings"]["systems"]["water"].number());
    EXPECT_GE(result["spread"]["max"]["ticks_s"].number(), result["timings"]["ticks_s"].number());
    // The title, then for each of 41 ticks: itself, three systems and the hash.
    EXPECT_EQ(Json::parse(read("trace.json"))["traceEvents"].items().size(), 1U + 41 * 5);
}

TEST_F(Bench, FailsWhenACounterIsAboveTheGoldens) {
    const std::string bench = "retick bench scenarios/flood.toml --runs 1 --golden golden --threads 3";
    EXPECT_EQ(shell(bench).exit_code, 1);
    EXPECT_EQ(shell("retick check --update --threads 1 && " + bench).exit_code, 0);
    const ProgramRun run = shell(
        "sed -i 's/^work water.chunks_stepped .*/work water.chunks_stepped 1/' golden/flood/hashes.txt; " + bench);
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.out, HasSubstr("water.chunks_stepped grew from 1 to "));
    const ProgramRun check = shell("retick check");
    EXPECT_EQ(check.exit_code, 0);
    EXPECT_THAT(check.err, HasSubstr("water.chunks_stepped grew"));
    const ProgramRun blind = shell("sed -i '/^work /d' golden/flood/hashes.txt; " + bench);
    EXPECT_EQ(blind.exit_code, 1);
    EXPECT_THAT(blind.out, HasSubstr("nothing was compared"));
}

TEST_F(Bench, ComparesNoWorkWithThatOfALongerRun) {
    write("scenarios/flood.toml",
          "ticks = 9\nsystems = []\nworld.size = [8, 8, 8]\nbuild = [{do = 'fill', box = [[0, 0, 0], [3, 3, 3]], "
          "material = 'stone'}]");
    const std::string bench = "retick bench scenarios/flood.toml --runs 1 --golden golden";
    EXPECT_EQ(shell("retick check --update && " + bench).exit_code, 0);
    const ProgramRun run = shell("sed -i 's/ticks = 9/ticks = 4/' scenarios/flood.toml; " + bench);
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.out, HasSubstr("ticks 0 to 9, and this run has 0 to 4"));
}

TEST_F(Bench, ATraceNeverReplacesTheGolden) {
    ASSERT_EQ(shell("retick check --update --no-frames").exit_code, 0);
    const std::string golden = read("golden/flood/hashes.txt");
    const ProgramRun run = shell("retick bench scenarios/flood.toml --golden golden --trace golden/flood/hashes.txt");
    EXPECT_THAT(run.err, HasSubstr("--trace would replace"));
    EXPECT_EQ(read("golden/flood/hashes.txt"), golden);
}

TEST_F(Bench, RefusesAReplayWhoseEndIsDamaged) {
    const ProgramRun run = shell(
        "retick run scenarios/flood.toml --record a.rtk; truncate -s -1000 a.rtk; truncate -s +1000 a.rtk; "
        "retick bench a.rtk --runs 1");
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.err, HasSubstr("damaged"));
}

TEST_F(Bench, JudgesByTheOtherProgramsOwnTimings) {
    const auto against = [&](const std::string& seconds) {
        write("other", R"(echo '{"final_hash": "0", "timings": {"ticks_s": )" + seconds + "}}'");
        return shell("retick bench scenarios/flood.toml --json --against 'sh other'");
    };
    EXPECT_EQ(against("1e-9").exit_code, 1);
    const ProgramRun run = against("1000");
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_EQ(run.json()["against"]["pairs"].integer(), 10);
    EXPECT_EQ(against("}").exit_code, 3);
}

TEST(NewFolder, PassesItsOwnScriptAndIsNeverOverwritten) {
    const Workspace workspace;
    EXPECT_EQ(workspace.shell("retick new 'my é' && cd 'my é' && retick check --update && ./ci.sh").exit_code, 0);
    workspace.write("my é/scenarios/pond.toml", "mine");
    EXPECT_EQ(workspace.shell("retick new 'my é'").exit_code, 2);
    EXPECT_EQ(workspace.read("my é/scenarios/pond.toml"), "mine");
}

}  // namespace
}  // namespace retick
