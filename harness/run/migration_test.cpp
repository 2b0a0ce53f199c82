#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

/// Files that version 1 of a user's system wrote, opened by its later versions. Each of two buckets gains 3 litres a
/// tick, so from tick 5 on they hold 6 t - 3 litres.
class OldFiles : public testing::Test, protected Workspace {
protected:
    OldFiles() {
        write("springs.toml", "springs.north.litres = 1\n");
        write("old.toml", R"(ticks = 20
systems = ["well"]
data = "springs.toml"
world.size = [8, 8, 8]
well = {inflow = 2, creak = 3}
build = [{do = "well.hang", litres = 4}]
input = [{tick = 5, do = "well.hang", litres = 5, paint = 2}]
probe = [{name = "litres", of = "well.total"}, {name = "error", of = "ledger.error"}]
)");
        result(1, "run old.toml --keyframes 5 --record old.rtk");
    }

    ProgramRun run(int version, std::string_view arguments) const {
        return shell(fmt::format("WELL_VERSION={} retick_buggy {} --threads 1 --json", version, arguments));
    }
    Json result(int version, std::string_view arguments) const {
        const ProgramRun done = run(version, arguments);
        EXPECT_EQ(done.exit_code, 0) << arguments << "\n" << done.all();
        return done.json();
    }
    std::int64_t litres(const std::string& source) const {
        const Json probes = result(2, "inspect " + source)["probes"];
        EXPECT_EQ(probes["error"].integer(), 0);
        return probes["litres"].integer();
    }
    std::string final_hash(const std::string& source) const { return result(2, "run " + source)["final_hash"].text(); }
};

TEST_F(OldFiles, AScenarioAndItsDataOpenWithAWarningForEachRetiredKey) {
    EXPECT_EQ(litres("old.toml"), 117);
    const std::string told = run(2, "run old.toml").err;
    EXPECT_THAT(told, testing::ContainsRegex("old.toml:5.*well.creak has no effect: the winch is oiled"));
    EXPECT_THAT(told, testing::ContainsRegex("old.toml:7.*well.lower: paint has no effect: all buckets are grey"));
}

TEST_F(OldFiles, OldAndNewNamesOverrideEachOtherInOrder) {
    const std::string stronger = final_hash("old.toml --set well.inflow_ml=3000");
    EXPECT_NE(stronger, final_hash("old.toml"));
    for (const char* line : {"old.toml --set well.inflow=3", "old.toml --set well.inflow_ml=9 --set Well.Inflow=3",
                             "old.toml --set data.springs.north.millilitres=2000", "old.rtk --set well.inflow=3",
                             "old.rtk --set data.springs.north.litres=2"}) {
        EXPECT_EQ(final_hash(line), stronger) << line;
    }
    const ProgramRun both = run(2, "run old.toml --set 'well={inflow=1,inflow_ml=1}'");
    EXPECT_EQ(both.exit_code, 2);
    EXPECT_THAT(both.all(), testing::HasSubstr("well.inflow is the old name of inflow_ml"));
}

TEST_F(OldFiles, AKeyframeIsShownAsStoredAndMeasuredAsMigrated) {
    const std::string hash = result(1, "inspect old.rtk --tick 10")["hash"].text();
    EXPECT_EQ(result(2, "inspect old.rtk --tick 10")["hash"].text(), hash);
    EXPECT_EQ(litres("old.rtk --tick 10"), 57);
    EXPECT_EQ(result(2, "inspect old.rtk --tick 10 --table well.pails")["rows"].to_string(),
              result(1, "inspect old.rtk --tick 10 --table well.pails")["rows"].to_string());
    EXPECT_EQ(result(2, "export old.rtk --tick 10 --out a.vdb")["files"].items().at(0)["hash"].text(), hash);
}

TEST_F(OldFiles, EveryWayOnFromAKeyframeArrivesWhereANewRunDoes) {
    const std::string expected = final_hash("old.toml");
    EXPECT_EQ(result(2, "inspect old.rtk --tick 7")["hash"].text(),
              result(2, "inspect old.toml --tick 7")["hash"].text());
    write("on.toml", "start = {replay = 'old.rtk', tick = 5}\nticks = 20\nwell.inflow = 2\n");
    EXPECT_EQ(final_hash("on.toml"), expected);

    result(2, "trim old.rtk --ticks 5:20 --out cut.rtk");
    EXPECT_EQ(result(1, "verify cut.rtk")["ticks_compared"].integer(), 16);
    for (const char* replay : {"old.rtk", "cut.rtk"}) {
        result(2, fmt::format("rebase {} --out new.rtk", replay));
        result(2, "diff new.rtk old.toml");
        result(2, fmt::format("extract {0} --out {0}.d/a.toml", replay));
        EXPECT_EQ(final_hash(fmt::format("{}.d/a.toml", replay)), expected);
    }
    EXPECT_EQ(final_hash("cut.rtk --set well.inflow=2"), expected);
    result(2, "synctest cut.rtk --mode threads --no-frames");
}

TEST_F(OldFiles, VerifyAndDiffSayThatTheRulesMoved) {
    const ProgramRun verdict = run(2, "verify old.rtk");
    EXPECT_EQ(verdict.exit_code, 4);
    EXPECT_THAT(verdict.json()["moved_rules"].texts(), testing::ElementsAre("well rules 1 -> 2"));
    const ProgramRun difference = run(2, "diff old.rtk old.toml");
    EXPECT_EQ(difference.exit_code, 1);
    EXPECT_THAT(difference.json()["fields"].texts(), testing::Contains("well.pails"));
}

TEST_F(OldFiles, NothingIsBuiltOnAStateThatWouldLoseValues) {
    write("plain.toml", "ticks = 5\nsystems = ['well']\nworld.size = [8, 8, 8]\nbuild = [{do = 'well.hang'}]\n");
    result(1, "run plain.toml --record plain.rtk");
    result(1, "trim plain.rtk --ticks 2:5 --out cut.rtk");
    write("on.toml", "start = {replay = 'plain.rtk', tick = 5}\nticks = 9\n");
    for (const char* line : {"run on.toml", "rebase cut.rtk --out new.rtk", "extract cut.rtk --out new.toml"}) {
        const ProgramRun refused = run(3, line);
        EXPECT_EQ(refused.exit_code, 2) << line;
        EXPECT_THAT(refused.all(), testing::HasSubstr("would lose well.pails; the system well needs a migration"));
    }
    EXPECT_FALSE(has("new.rtk"));
    EXPECT_EQ(result(3, "inspect plain.rtk")["hash"].text(), result(1, "inspect plain.rtk")["hash"].text());
}

}  // namespace
}  // namespace retick
