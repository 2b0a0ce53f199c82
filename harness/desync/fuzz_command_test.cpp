#include "harness/desync/modes.hpp"
#include "harness/desync/testing/desync_test.hpp"

namespace retick::desync_test {
namespace {

using testing::HasSubstr;
using Fuzz = Desyncs;

TEST_F(Fuzz, MostCommandsTakeEffectAndShardsAddUp) {
    write("yard.toml", yard("'water'"));
    const Json whole = expect_exit(0, "retick fuzz yard.toml --runs 4");
    EXPECT_EQ(whole["runs"].integer(), 4);
    EXPECT_GT(whole["commands"].integer(), 100);
    EXPECT_GE(whole["effective"].number() / whole["commands"].number(), 0.8);
    EXPECT_LT(whole["effective"].integer(), whole["commands"].integer()) << "refusals need testing too";
    const auto commands_of = [&](std::string_view shard) {
        return expect_exit(0, fmt::format("retick fuzz yard.toml --runs 4 --shard {}", shard))["commands"].integer();
    };
    EXPECT_EQ(commands_of("1/2") + commands_of("2/2"), whole["commands"].integer());
    EXPECT_EQ(expect_exit(0, "retick fuzz yard.toml --seconds 0.001")["runs"].integer(), 1);
    EXPECT_EQ(files(), "flood.toml yard.toml");
}

TEST_F(Fuzz, FindsEachPlantedBugAndLeavesWhatRepeatsIt) {
    struct Bug {
        std::string system;
        std::string cause;
        int exit_of_replay;
        /// Runs take the modes in turn, so a desync is met sooner from a seed near its mode.
        std::string seed = "1";
    };
    for (const Bug& bug : {Bug{"leaky", "ledger", 1}, Bug{"fragile", "crash", 134}, Bug{"lax", "invariant", 1},
                           Bug{"lopsided", "desync", 1, "6"}}) {
        SCOPED_TRACE(bug.system);
        write("bug.toml", yard(fmt::format("'{}'", bug.system)));
        const ProgramRun run = shell("retick_buggy fuzz bug.toml --runs 50 --json --seed " + bug.seed);
        ASSERT_EQ(run.exit_code, 1) << run.all();
        const Json failure = run.json()["failure"];
        EXPECT_EQ(failure["cause"].text(), bug.cause);
        EXPECT_EQ(expect_exit(1, line_of(run, "repeat"))["failure"].to_string(), failure.to_string());
        const std::string frames = bug.cause == "desync" ? " --no-frames" : "";
        EXPECT_EQ(shell(line_of(run, "replay") + frames).exit_code, bug.exit_of_replay);
        EXPECT_LE(expect_exit(0, line_of(run, "shrink"))["inputs"].integer(), 3);
    }
}

TEST_F(Fuzz, PrintsNoFaultThatItsReplayNeverReaches) {
    write("bug.toml", yard("'lax'"));
    const ProgramRun run = shell("retick_buggy fuzz bug.toml --fault 119:terrain:terrain.material:1,1,1");
    ASSERT_THAT(run.out, HasSubstr("lax.violations is 1"));
    EXPECT_EQ(shell(line_of(run, "replay")).exit_code, 1);
    const ProgramRun shrunk = shell(line_of(run, "shrink"));
    EXPECT_EQ(shrunk.exit_code, 0) << shrunk.all();
    EXPECT_EQ(shell(line_of(shrunk, "repeat")).exit_code, 1);
}

TEST_F(Fuzz, BlamesNoModeForAStaticThatItsOwnFirstRunMoved) {
    write("bug.toml", yard("'counting'"));
    expect_exit(0, "retick_buggy fuzz bug.toml --runs 1 --seed 0 --ticks 20");
    write("bug.toml", yard("'fickle'"));
    EXPECT_EQ(expect_exit(1, "retick_buggy fuzz bug.toml --runs 1 --ticks 20")["failure"]["mode"].text(), "repeat");
}

TEST_F(Fuzz, FindsAHang) {
    write("bug.toml", yard("'endless'"));
    const Json failure = expect_exit(1, "retick_buggy fuzz bug.toml --timeout 0.3")["failure"];
    EXPECT_EQ(failure["cause"].text(), "timeout");
    EXPECT_TRUE(has(failure["replay"].text()));
}

}  // namespace
}  // namespace retick::desync_test
