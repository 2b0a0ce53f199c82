// Every command on a game that can be told to go wrong.
#include "harness/outside/testing/game_test.hpp"
#include "harness/replay/recorder.hpp"
#include "harness/replay/replay.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

class ToyGame : public GameTest {
protected:
    ToyGame() {
        build_game("harness/outside/testing/toy.c", "toy");
        write("toy.toml", R"(game = "toy"
ticks = 20
input = [{tick = "2:14:3", do = "add", amount = 2}, {tick = 16, do = "add", amount = 9}]
probe = [{name = "total", of = "total"}]
expect = [{probe = "total", tick = 20, min = 19}]
)");
    }

    Json bisect_against(const std::string& how) const {
        return json_of("retick bisect toy.toml --program ./toy --with-program './toy " + how + "'", 1);
    }
    std::string error_of(int code, const std::string& line) const { return expect_exit(code, line).all(); }
};

TEST_F(ToyGame, RecordsEveryBitOfItsInputsForEveryCommandToRead) {
    const std::string hash = succeed("./toy sound played.rtk").out.substr(0, 16);
    EXPECT_EQ(succeed("./toy").out.substr(0, 16), hash) << "recording changes nothing";
    EXPECT_EQ(json_of("retick verify played.rtk --program ./toy")["stretches"].integer(), 3);
    succeed("retick extract played.rtk --out played.toml");
    EXPECT_THAT(read("played.toml"), HasSubstr("wide = \"-0\""));
    EXPECT_EQ(final_hash("played.toml --program ./toy"), hash);
    succeed("retick diff played.rtk played.toml --program ./toy");

    const Json row =
        json_of("retick inspect played.rtk --program ./toy --tick 3 --table toy.last")["rows"].items().at(0);
    EXPECT_EQ(row["value"]["narrow"].text(), "1e-42");
    EXPECT_EQ(row["value"]["large"].to_string(), "18446744073709551615");
    EXPECT_EQ(json_of("retick find played.rtk --program ./toy --when 'toy.total > 5'")["tick"].integer(), 16);

    succeed("retick trim played.rtk --program ./toy --ticks 9:18 --out part.rtk");
    succeed("retick verify part.rtk --program ./toy && retick extract part.rtk --out part.toml");
    EXPECT_EQ(final_hash("part.toml --program ./toy --ticks 18"), final_hash("played.rtk --program ./toy --ticks 18"));
    succeed("./toy late late.rtk && retick verify late.rtk --program ./toy");

    expect_exit(4, "retick verify played.rtk --program './toy version-2'");
    EXPECT_THAT(error_of(4, "retick verify played.rtk --program './toy version-3'"), HasSubstr("toy.added"));
    succeed("retick rebase played.rtk --program './toy version-2' --out new.rtk");
    succeed("retick verify new.rtk --program './toy version-2'");
}

TEST_F(ToyGame, TakesItsSettingsFromTheScenario) {
    const Json run = json_of("retick run toy.toml --program ./toy --set settings.first=100 --set settings.level=cave");
    EXPECT_EQ(run["probes"]["total"].integer(), 100 + 4 + 19);
    EXPECT_THAT(error_of(2, "retick run toy.toml --program ./toy --set settings.frist=1"), HasSubstr("\"first\""));
    write("bad.toml", "game = 'toy'\nticks = 3\n[[input]]\ntick = 1\ndo = 'add'\namount = 10\n");
    EXPECT_THAT(error_of(2, "retick run bad.toml --program ./toy"),
                HasSubstr("bad.toml:6: add: amount: 10 is out of range; use 1 to 9"));
}

TEST_F(ToyGame, GetsTheFloatsThatWereWrittenBeyondNinePlaces) {
    const std::string head = "game = 'toy'\nticks = 1\n";
    const auto hash_with = [&](const std::string& wide) {
        write("data/base.toml", head);
        write("one.toml", "extends = 'data/base.toml'\ninput = [{tick = 1, do = 'set', wide = " + wide + "}]\n");
        return final_hash("one.toml --program ./toy");
    };
    EXPECT_NE(hash_with("1e-12"), hash_with("0"));
    EXPECT_EQ(hash_with("+1e-12"), hash_with("'1e-12'"));
    EXPECT_EQ(hash_with("0.3333333333333333"), hash_with("'0.3333333333333333'"));
    EXPECT_EQ(hash_with("-0.0"), hash_with("'-0'"));

    // The toy cuts the fraction off.
    write("first.toml", head + "settings.first = 4.9999999999\nprobe = [{name = 'total', of = 'total'}]\n");
    const std::string run = "retick run first.toml --program ./toy";
    EXPECT_EQ(json_of(run)["probes"]["total"].integer(), 4);
    EXPECT_EQ(json_of(run + " --set settings.first=6.9999999999")["probes"]["total"].integer(), 6);
}

TEST_F(ToyGame, BisectTellsFloatsApartByTheirBits) {
    const Json ulps = bisect_against("ulps");
    EXPECT_EQ(ulps["tick"].integer(), 12);
    EXPECT_EQ(ulps["ours"].number(), static_cast<double>(0.1F));
    EXPECT_EQ(ulps["ulps"].integer(), 2);
    EXPECT_EQ(ulps["source"]["after"]["mark"].text() + " " + ulps["source"]["mark"].text(), "trail floats");
    EXPECT_TRUE(ulps["floats"].is_null());
    EXPECT_EQ(bisect_against("nan")["theirs"].text(), "nan");
    EXPECT_THAT(error_of(1, "retick bisect toy.toml --program ./toy --with-program './toy minus-zero'"),
                HasSubstr("0 here, -0 there; only the sign of zero differs"));
    EXPECT_THAT(bisect_against("upward")["floats"].text(), HasSubstr("there, it rounds upward"));
    EXPECT_EQ(bisect_against("element")["at"].to_string(), "[20000]");
}

TEST_F(ToyGame, SkipsWhatItCannotDoAndNeverCallsThatPassed) {
    const Json json = json_of("retick synctest toy.toml --program './toy no-load'");
    EXPECT_EQ(modes_with(json, "true"), "repeat probes poison locale addresses");
    EXPECT_THAT(modes_with(json, "null"), HasSubstr("rollback late-join"));
    expect_exit(2, "retick synctest toy.toml --program './toy no-load' --mode rollback");
    succeed("retick synctest toy.toml --program ./toy --mode rollback --mode late-join");
    EXPECT_EQ(modes_with(json_of("retick synctest toy.toml --program './toy probe-writes'", 1), "false"), "probes");
    succeed("./toy no-load played.rtk");
    EXPECT_EQ(json_of("retick verify played.rtk --program './toy no-load'")["ticks_compared"].integer(), 21);
}

TEST_F(ToyGame, GetsAVerdictHoweverItEnds) {
    succeed("retick check toy.toml --program ./toy --update");
    const auto cause_with = [&](const std::string& words) {
        const Json result = json_of("retick check toy.toml " + words, 1)["scenarios"].items().at(0);
        return result["cause"].text() + ": " + result["message"].text();
    };
    EXPECT_THAT(cause_with("--program './toy crash'"), HasSubstr("crash: the game crashed at tick 16 with signal 11"));
    EXPECT_THAT(cause_with("--program './toy exit'"), HasSubstr("crash: the game ended at tick 16"));
    EXPECT_THAT(cause_with("--program './toy hang' --program-timeout 1"), HasSubstr("timeout: the game hangs"));
    EXPECT_THAT(cause_with("--program './toy probe-nan'"), HasSubstr("toy.total reads nan"));
    EXPECT_THAT(error_of(0, "retick run toy.toml --program './toy crash-at-exit'"),
                HasSubstr("after RETICK_BEGIN returned 0, the game crashed with signal 6"));
    EXPECT_TRUE(json_of("retick check toy.toml --program 'echo hello; ./toy chatty'")["passed"].flag());
    EXPECT_THAT(error_of(3, "retick run toy.toml --program 'echo retick-game 99 >&3'"), HasSubstr("version \"99\""));
    EXPECT_THAT(error_of(3, "retick run toy.toml --program true"), HasSubstr("never called RETICK_OPEN"));
    EXPECT_THAT(error_of(2, "retick run toy.toml --program './toy overlap'"), HasSubstr("overlaps another column"));
    EXPECT_THAT(succeed("./toy overlap").out, HasSubstr(" 11\n")) << "a player's game goes on, with all its inputs";
}

TEST_F(ToyGame, LeavesAReplayOfItsCrashToShrink) {
    expect_exit(139, "./toy crash crash.rtk");
    EXPECT_EQ(json_of("retick info crash.rtk")["unfinished_tick"].integer(), 16);
    EXPECT_THAT(error_of(1, "retick run crash.rtk --program './toy crash'"),
                testing::ContainsRegex("crashed at tick 16 with signal 11 .* in toy\\+0x"));
    const Json least = json_of("retick shrink crash.rtk --program './toy crash' --out least.toml");
    EXPECT_EQ(least["inputs"].integer(), 1);
    expect_exit(1, least["repeat"].text());
    const Json sorted = json_of("retick triage crash.rtk --program './toy crash'")["replays"].items().at(0);
    EXPECT_EQ(sorted["status"].text(), "crash");

    write("idle.toml", "game = 'toy'\nticks = 200\n");
    succeed("retick fuzz idle.toml --program ./toy --runs 1 --ticks 40");
    const Json failure = json_of("retick fuzz idle.toml --program './toy crash'", 1)["failure"];
    EXPECT_EQ(failure["cause"].text(), "crash");
    expect_exit(1, "retick run --program './toy crash' " + failure["replay"].text());
}

TEST_F(ToyGame, ACrashIsNamedByItsLineEvenWithNoStackLeft) {
    build_game("harness/outside/testing/toy.c", "lined", "-gdwarf-4");
    const std::string line =
        succeed("grep -n 'raise(SIGSEGV)' " + in_checkout("harness/outside/testing/toy.c") + " | cut -d: -f1").out;
    EXPECT_THAT(error_of(1, "retick run toy.toml --program './lined crash'"), HasSubstr(") at toy.c:" + line));
    EXPECT_THAT(error_of(1, "retick run toy.toml --program './lined overflow'"), HasSubstr(") at toy.c:"));
}

TEST_F(ToyGame, TriageBlamesNoReportForTheWrongProgram) {
    succeed("./toy sound played.rtk");
    build_game("examples/orbits/orbits.c", "orbits");
    EXPECT_THAT(error_of(3, "retick triage played.rtk --program ./typo"), HasSubstr("check its path"));
    EXPECT_THAT(error_of(2, "retick triage played.rtk --program './toy overlap'"), HasSubstr("overlaps"));
    EXPECT_THAT(error_of(2, "retick triage played.rtk --program ./orbits"), HasSubstr("--program starts orbits"));
    succeed("./orbits --record other.rtk && retick triage played.rtk other.rtk --program ./toy");
}

TEST_F(ToyGame, ItsReplayIsSharedWithACommandThatRunsIt) {
    succeed("./toy sound played.rtk && retick share played.rtk --program ./toy --out played.html");
    EXPECT_THAT(read("played.html"), HasSubstr("retick run played.rtk --program ./toy"));
    succeed("retick run played.rtk --program ./toy");
    EXPECT_THAT(error_of(2, "retick play played.rtk"), HasSubstr("retick share"));
}

TEST_F(ToyGame, OnlyTheGameItselfReplacesWhatWasPlayed) {
    succeed("./toy sound played.rtk && ./toy sound played.rtk");
    EXPECT_FALSE(has("played.rtk.previous"));
    const std::string played = read("played.rtk");
    succeed("retick run toy.toml --program ./toy --record played.rtk");
    EXPECT_EQ(read("played.rtk.previous"), played);
}

TEST_F(ToyGame, OnlyANumberCompilesAsAColumn) {
    write("column.c", R"(#include <retick/game.h>
        typedef struct { struct { float x, y; } at; float grid[3][2]; char* name; } Thing;
        void name(retick_part* part) { NAMING; })");
    const auto compiling = [](const std::string& naming) {
        return fmt::format("cc -fsyntax-only -I{} '-DNAMING={}' column.c", in_checkout("api"), naming);
    };
    succeed(compiling("RETICK_COLUMN(part, Thing, at.x, RETICK_FLOAT)"));
    succeed(compiling("RETICK_COLUMNS(part, Thing, grid[0], RETICK_FLOAT)"));
    // Each has the size of a double.
    expect_exit(1, compiling("RETICK_COLUMN(part, Thing, at, RETICK_FLOAT)"));
    expect_exit(1, compiling("RETICK_COLUMNS(part, Thing, grid, RETICK_FLOAT)"));
    expect_exit(1, compiling("RETICK_COLUMN(part, Thing, name, RETICK_UINT)"));
}

TEST_F(ToyGame, WritesItsRecentPastForDiffWithoutTheGame) {
    succeed("./toy sound a.rtk recent && ./toy ulps b.rtk recent && retick verify a.rtk --program ./toy");
    const Json json = json_of("retick diff a.rtk b.rtk", 1);
    EXPECT_EQ(json["tick"].integer(), 12);
    EXPECT_EQ(json["cells_tick"].integer(), 12);
    EXPECT_EQ(json["cells"].items().at(0)["ulps"].integer(), 2);
}

TEST_F(ToyGame, NoScenarioOrReplayStartsAProgram) {
    // Whatever a file could be taken to name leaves a trace if it runs.
    write("bin/toy", "#!/bin/sh\ntouch started\n");
    succeed("./toy sound played.rtk && chmod +x bin/toy && cp bin/toy toy");
    write("path.toml", "game = './toy; touch started'\nticks = 1\n");
    write("key.toml", "game = 'toy'\nprogram = './toy'\nticks = 1\n");
    ReplayHeader header = Replay(path("played.rtk")).header();
    for (Value* table : {&header.scenario, &header.build}) table->set("program", "touch started");
    State state(header.fields);
    Recorder forged(path("forged.rtk"), header, {});
    forged.end_tick(StateHash(state));
    forged.finish();

    for (const std::string file : {"toy.toml", "path.toml", "key.toml", "played.rtk", "forged.rtk"}) {
        for (const std::string command :
             {"run", "check", "synctest", "fuzz", "shrink --out x.toml", "bisect --with retick"})
            EXPECT_THAT(error_of(2, "PATH=bin:$PATH retick " + command + " " + file), HasSubstr("--program"));
    }
    expect_exit(2, "PATH=bin:$PATH retick verify played.rtk");
    succeed("PATH=bin:$PATH retick info forged.rtk && retick inspect played.rtk");
    expect_exit(2, "retick run path.toml --program true");
    expect_exit(2, "retick run key.toml --program true");
    expect_exit(2, "retick run flood.toml --program ./toy");
    EXPECT_FALSE(has("started"));
    expect_exit(3, "retick run toy.toml --program ./toy");
    EXPECT_TRUE(has("started")) << "the trace works";
}

}  // namespace
}  // namespace retick
