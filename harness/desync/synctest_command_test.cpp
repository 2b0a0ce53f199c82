#include "harness/desync/modes.hpp"
#include "harness/desync/testing/desync_test.hpp"
#include "harness/golden/fresh_run.hpp"
#include "harness/io/ranges.hpp"
#include "render/device_info.hpp"

namespace retick::desync_test {
namespace {

using testing::HasSubstr;
using Synctest = Desyncs;

TEST_F(Synctest, PassesASoundWorldInEveryMode) {
    const Json json = expect_exit(0, "retick synctest flood.toml");
    EXPECT_TRUE(json["passed"].flag());
    ASSERT_EQ(json["modes"].items().size(), all_modes().size() - 1);  // `addresses` is for games
    for (const Json& mode : json["modes"].items()) {
        EXPECT_EQ(mode["skipped"].is_null(), mode["name"].text() != "render" || !list_devices().empty());
    }
}

TEST_F(Synctest, AnEmulatorStartsEveryFurtherProcess) {
    write("an emulator", "echo \"$2\" >>starts; exec \"$@\"");
    const std::string retick = R"(RETICK_EMULATOR='sh "an emulator"' retick )";
    expect_exit(0, retick + "synctest flood.toml --mode scalar --mode poison");
    EXPECT_EQ(split(read("starts"), '\n').size(), 3);  // two lines
    expect_exit(0, retick + "check flood.toml --update --no-frames");
    EXPECT_THAT(read("starts"), HasSubstr(std::string(fresh_run_command)));
    const ProgramRun failed = shell(retick + "synctest flood.toml --mode repeat --fault 12:water:water.volume:3,4");
    EXPECT_THAT(failed.detail("repeat"), testing::StartsWith(R"(sh "an emulator" /)"));
}

TEST_F(Synctest, EveryModeCanFail) {
    const Json json = expect_exit(1, "retick synctest flood.toml --no-frames --fault 12:water:water.volume:3,4");
    for (const Json& mode : json["modes"].items()) {
        EXPECT_EQ(mode["passed"].is_null(), !mode["skipped"].is_null());
        if (mode["skipped"].is_null()) {
            EXPECT_EQ(mode["tick"].to_string() + mode["at"].to_string(), "12[3,4]") << mode["name"].text();
        }
    }
}

TEST_F(Synctest, NamesTheSystemOfEachKindOfBug) {
    struct Bug {
        std::string system;
        std::string mode;
        std::string found;
    };
    const std::vector<Bug> bugs{
        {"forgetful", "rollback", "1 forgetful.total [] 2"},
        {"forgetful", "late-join", "6 forgetful.total [] 1"},
        {"hasty", "shuffle", "1 hasty.ids"},
        {"hasty", "threads", "1 hasty.ids"},
        {"sneaky", "full-hash", "7 sneaky.wear [3,2] 2"},
        {"stale", "caches", "7 stale.weight"},
        {"careless", "poison", "7 careless.last [] 1515870810"},
        {"drowsy", "no-sleep", "7 drowsy.heat [3,2] 1"},
        {"lopsided", "scalar", "7 lopsided.half [] 0"},
        {"nosy", "probes", "1 nosy.looks [] 1"},
        {"parochial", "locale", "7 parochial.key"},
    };
    for (const Bug& bug : bugs) {
        write("bug.toml", yard(fmt::format("'water', '{}'", bug.system)));
        const Json json = expect_exit(1, "retick_buggy synctest bug.toml --no-frames --mode " + bug.mode);
        EXPECT_EQ(json["system"].text(), bug.system);
        EXPECT_THAT(fmt::format("{} {} {} {}", json["tick"].integer(), json["field"].text(), json["at"].to_string(),
                                json["theirs"].to_string()),
                    testing::StartsWith(bug.found));
    }
}

TEST_F(Synctest, NamesTheFieldOfMemoryThatWasNeverWrittenWhicheverModeMeetsItFirst) {
    write("bug.toml", yard("'careless'"));
    const Json json = expect_exit(1, "retick_buggy synctest bug.toml --no-frames");
    EXPECT_EQ(json["tick"].integer(), 7);
    EXPECT_EQ(json["field"].text(), "careless.last");
}

TEST_F(Synctest, SaysOnceAndFirstThatThePlainRunDoesNotRepeat) {
    write("bug.toml", yard("'fickle'"));
    for (const std::string options : {"", "--mode rollback --mode caches", "--mode late-join --mode repeat",
                                      "--fault 9:terrain:terrain.material:1,1,1"}) {
        const ProgramRun run = shell("retick_buggy synctest bug.toml --no-frames " + options);
        EXPECT_EQ(run.exit_code, 1);
        EXPECT_THAT(run.out, testing::StartsWith("FAIL repeat     the plain run does not repeat: a second one differs "
                                                 "from tick 7 (0.12 s), after the turn of fickle"));
        EXPECT_EQ(run.out.rfind("FAIL"), 0) << run.out;
        const Json json = expect_exit(1, line_of(run, "repeat") + " --no-frames");
        EXPECT_EQ(json["modes"].items().size(), 1);
        EXPECT_EQ(json["field"].text(), "fickle.process");
    }
}

TEST_F(Synctest, ShowsThePlainRunsOwnValuesOfAStatic) {
    write("bug.toml", yard("'counting'"));
    std::string failures;
    for (const Json& mode : expect_exit(1, "retick_buggy synctest bug.toml --no-frames")["modes"].items()) {
        if (!mode["skipped"].is_null() || mode["passed"].flag()) continue;
        failures += fmt::format("{} at {}: {} against {}; ", mode["name"].text(), mode["tick"].integer(),
                                mode["ours"].integer(), mode["theirs"].integer());
    }
    EXPECT_EQ(failures, "rollback at 1: 1 against 2; late-join at 6: 6 against 1; ");
}

TEST_F(Synctest, SuspectsTheFaultThatItWasGiven) {
    const ProgramRun run =
        shell("retick synctest flood.toml --no-frames --mode scalar --fault 12:water:water.volume:3,4");
    EXPECT_THAT(line_of(run, "suspect"), testing::StartsWith("--fault 12:water:water.volume:3,4, which the plain run"));
}

TEST_F(Synctest, FailsOnlyTheModeThatFitsTheBugAndSaysHowToRepeatIt) {
    write("bug.toml", yard("'drowsy'"));
    const ProgramRun run = shell("retick_buggy synctest bug.toml --no-frames --quiet --mode caches --mode no-sleep");
    EXPECT_THAT(run.out, testing::StartsWith("FAIL no-sleep   differs from tick 7 (0.12 s), after the turn of drowsy"));
    EXPECT_EQ(run.out.rfind("FAIL"), 0);
    EXPECT_EQ(line_of(run, "repeat"), "retick_buggy synctest bug.toml --mode no-sleep");
    EXPECT_THAT(error_of(2, "retick synctest flood.toml --mode rolback"), HasSubstr("did you mean \"rollback\""));
}

}  // namespace
}  // namespace retick::desync_test
