#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "harness/desync/modes.hpp"
#include "harness/io/quoting.hpp"
#include "harness/testing/workspace.hpp"
#include "render/device_info.hpp"
#include "render/image.hpp"

namespace retick {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A small world with a dig at tick 7, and these systems on.
std::string yard(std::string_view systems, int ticks = 20) {
    return fmt::format(R"(ticks = {}
systems = [{}]
world.size = [24, 16, 12]
[[build]]
do = "fill"
box = [[0, 0, 0], [23, 15, 4]]
material = "stone"
[[input]]
tick = 7
do = "dig"
at = [9, 9, 4]
radius = 2
)",
                       ticks, systems);
}

/// What follows a label in a failure's report.
std::string line_of(const ProgramRun& run, const std::string& label) {
    const std::string text = run.all();
    const std::size_t begin = text.find_first_not_of(' ', text.find("     " + label + " ") + 5 + label.size());
    return text.substr(begin, text.find('\n', begin) - begin);
}

class Desyncs : public testing::Test, protected Workspace {
protected:
    Desyncs() { write("flood.toml", small_flood()); }

    Json expect_exit(int code, const std::string& line) const {
        const ProgramRun run = shell(line + " --json");
        EXPECT_EQ(run.exit_code, code) << line << "\n" << run.all();
        return run.json();
    }
    std::string error_of(int code, const std::string& line) const {
        return expect_exit(code, line)["error"]["message"].text();
    }
};
using Bisect = Desyncs;
using Synctest = Desyncs;
using Fuzz = Desyncs;
using Shrink = Desyncs;

TEST_F(Bisect, AgreesWithItselfAndWritesNothing) {
    const Json json = expect_exit(0, "retick bisect flood.toml --with 'cd / && retick --threads 3'");
    EXPECT_TRUE(json["tick"].is_null());
    EXPECT_EQ(json["ticks_compared"].integer(), 41);
    EXPECT_EQ(files(), "flood.toml");
}

TEST_F(Bisect, AFaultTouchesOnlyItsOwnSide) {
    const std::string fault = "--fault 9:terrain:terrain.material:50,30,12";
    const Json there = expect_exit(1, "retick bisect flood.toml --no-frames --with 'retick " + fault + "'");
    EXPECT_EQ(there["tick"].integer(), 9);
    EXPECT_EQ(there["system"].text(), "terrain");
    EXPECT_EQ(there["field"].text(), "terrain.material");
    EXPECT_EQ(there["at"].to_string(), "[50,30,12]");
    EXPECT_EQ(std::pair(there["ours"].integer(), there["theirs"].integer()), std::pair(0L, 1L));
    const Json here = expect_exit(1, "retick bisect flood.toml --no-frames --with retick " + fault);
    EXPECT_EQ(std::pair(here["ours"].integer(), here["theirs"].integer()), std::pair(1L, 0L));
    expect_exit(0, "retick bisect flood.toml --with 'retick " + fault + "' " + fault);
    EXPECT_THAT(error_of(2, "retick bisect flood.toml --with 'retick --fault 99:water:water.volume:1,1'"),
                HasSubstr("on the other side: --fault 99:water:water.volume:1,1 never fires"));
}

TEST_F(Bisect, LeavesAShortReplayThatRepeatsTheFault) {
    const ProgramRun run =
        shell("retick bisect flood.toml --no-frames --with retick --fault 30:water:water.volume:3,4");
    const std::string replay = line_of(run, "replay");
    EXPECT_EQ(shell(line_of(run, "repeat") + " --no-frames --out again --json").json()["at"].to_string(), "[3,4]");
    const Json verdict = expect_exit(1, "retick verify " + replay);
    EXPECT_EQ(verdict["first_bad_tick"].integer(), 30);
    EXPECT_EQ(verdict["ticks_compared"].integer(), 2);
}

TEST_F(Bisect, ShowsOnlyValuesThatTheTwoRunsHad) {
    write("count.toml", yard("'counting'"));
    const std::string line = "retick_buggy bisect count.toml --no-frames --with 'RETICK_MARK=5 retick_buggy'";
    const Json json = expect_exit(1, line);
    EXPECT_EQ(json["cells"].to_string(),
              R"([{"field":"counting.mark","at":[3,2],"column":"value","ours":1,"theirs":5}])");
    // The replay holds the first run too.
    EXPECT_THAT(expect_exit(0, "retick_buggy inspect " + json["replay"].text() + " --tick 7 --at 0,0,0").to_string(),
                HasSubstr(R"({"field":"counting.calls","at":[0,0],"value":7})"));
    EXPECT_EQ(shell(line_of(shell(line), "repeat") + " --no-frames --json").json()["cells"].to_string(),
              json["cells"].to_string());
}

TEST_F(Bisect, NamesTheDefaultThatDiffers) {
    write("tuned.toml", yard("'dialled'") + "[[input]]\ntick = 12\ndo = 'top_up'\n");
    const auto against = [&](int code, const std::string& variables, const std::string& source = "tuned.toml") {
        return expect_exit(
            code, fmt::format("retick_buggy bisect {} --no-frames --with '{} retick_buggy'", source, variables));
    };
    const Json rate = against(1, "RETICK_IDLE=2 RETICK_RATE=3 RETICK_AMOUNT=4");
    EXPECT_EQ(rate["tick"].integer(), 7);
    EXPECT_EQ(rate["setting"].text(), "dialled.rate");
    EXPECT_THAT(rate["settings"].to_string(), HasSubstr(R"({"name":"dialled.rate","ours":1,"theirs":3})"));
    EXPECT_EQ(against(1, "RETICK_IDLE=2 RETICK_AMOUNT=4")["setting"].text(), "top_up.amount");
    EXPECT_EQ(against(0, "RETICK_IDLE=2")["settings"].items().size(), 1);

    // What the scenario or a replay spells out is the same for both.
    write("spelt.toml", yard("'dialled'") + "[dialled]\nrate = 1\n");
    against(0, "RETICK_RATE=3", "spelt.toml");
    expect_exit(0, "retick_buggy run tuned.toml --record tuned.rtk");
    against(0, "RETICK_RATE=3", "tuned.rtk");
}

TEST_F(Bisect, DoesNotBlameADefaultForAChangeOfCode) {
    write("both.toml", yard("'dialled', 'counting'"));
    const Json json =
        expect_exit(1, "retick_buggy bisect both.toml --no-frames --with 'RETICK_IDLE=2 RETICK_MARK=5 retick_buggy'");
    EXPECT_TRUE(json["setting"].is_null());
    EXPECT_THAT(json["notes"].to_string(), HasSubstr("differs even when"));
}

TEST_F(Bisect, NeverReplacesItsSourceOrAFileOfTheUser) {
    const std::string options = " --no-frames --with retick --fault 30:water:water.volume:3,4";
    const std::string first = expect_exit(1, "retick bisect flood.toml" + options)["replay"].text();
    const std::string content = read(first);
    EXPECT_NE(expect_exit(1, "retick bisect " + first + options)["replay"].text(), first);
    EXPECT_EQ(read(first), content);
    write(first, "mine");
    expect_exit(1, "retick bisect flood.toml" + options);
    EXPECT_EQ(read(first), "mine");
}

TEST_F(Desyncs, PrintCommandsThatWorkUnderAnyNameAndPath) {
    write("-a b's.toml", "name = 'odd'\n" + yard("'lax', 'drowsy'"));
    ASSERT_EQ(shell("mkdir 'my bin' && ln -s \"$(command -v retick_buggy)\" 'my bin/game'").exit_code, 0);
    const std::string source = " \"./-a b's.toml\" --out 'my out'";
    for (const std::string& command :
         {"bisect" + source + R"( --no-frames --with "'my bin/game' --fault 3:lax:lax.balance:row=0")",
          "synctest" + source + " --no-frames --mode no-sleep", "fuzz" + source}) {
        const std::string repeat = line_of(shell("'my bin/game' " + command), "repeat");
        EXPECT_THAT(repeat, testing::StartsWith("'my bin/game' "));
        EXPECT_EQ(shell(repeat + (command.starts_with("fuzz") ? "" : " --no-frames")).exit_code, 1) << repeat;
    }
}

TEST_F(Bisect, SendsImportsAndFindsADifferenceInTheBuild) {
    const std::string scenario = std::filesystem::absolute("scenarios/lighthouse.toml").string();
    const Json json = expect_exit(1, fmt::format("retick bisect {} --ticks 1 --no-frames --with 'cd / && retick "
                                                 "--fault 0:commands:terrain.colour:1,2,3'",
                                                 shell_word(scenario)));
    EXPECT_EQ(json["tick"].integer(), 0);
    EXPECT_EQ(json["system"].text(), "commands");
    expect_exit(0, "retick verify " + json["replay"].text());
}

TEST_F(Bisect, MarksThePlaceInAFrameOrSaysWhyNot) {
    const std::string line = "retick bisect flood.toml --with retick --fault 9:terrain:terrain.material:50,30,12";
    const Json blind = expect_exit(1, line + " --device no-such-device");
    EXPECT_TRUE(blind["frame"].is_null());
    EXPECT_THAT(blind["notes"].to_string(), HasSubstr("the frame was skipped"));
    if (list_devices().empty()) GTEST_SKIP() << "there is no Vulkan device";
    const Image image = decode_png(read_file(path(expect_exit(1, line)["frame"].text())));
    int loud_near_middle = 0;
    for (int x = image.width / 2 - 20; x < image.width / 2 + 20; ++x) {
        const std::uint8_t* pixel = &image.rgb[3 * std::size_t(image.height / 2 * image.width + x)];
        loud_near_middle += pixel[0] > 200 && pixel[1] < 60 && pixel[2] > 200 ? 1 : 0;
    }
    EXPECT_GT(loud_near_middle, 0);
}

TEST_F(Bisect, SaysHowThePeerWasLost) {
    const std::map<std::string, std::string> peers{
        {"exit 7 #", "died before it greeted: exit status 7"},
        {"echo retick-bisect-peer 1; kill -SEGV $$ #", "died: signal 11"},
        {"exec sleep 5 #", "hangs: it did not greet"},
        {"echo Welcome; exec retick", "another protocol: it began with \"Welcome\""},
        {"echo retick-bisect-peer 99 #", "version \"99\" of the protocol"},
        {"echo retick-bisect-peer 1; echo oops #", "wrote \"oops\" in place of a message"},
    };
    for (const auto& [command, message] : peers) {
        const std::string timeout = message.starts_with("hangs") ? " --timeout 0.1" : "";
        EXPECT_THAT(error_of(3, "retick bisect flood.toml --with " + shell_word(command) + timeout),
                    HasSubstr(message));
    }
    EXPECT_THAT(error_of(2, "retick bisect flood.toml"), HasSubstr("either --with"));
}

constexpr std::string_view git_identity =
    "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test EMAIL=test@example.org; ";

/// A repository whose `retick` is a script around the real one: sound, then unbuildable, then twice with a fault.
const std::string stand_in_history = std::string(git_identity) + R"(
git init -q repo && cd repo &&
printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(stand_in NONE)' \
  'add_custom_target(retick cp ${CMAKE_SOURCE_DIR}/program retick)' >CMakeLists.txt &&
commit() { git add -A && git commit -q --allow-empty -m "$1" && git tag "$1"; } &&
program() { printf '#!/bin/sh\nexec retick %s "$@"\n' "$1" >program && chmod +x program; } &&
program '' && commit sound && rm program && commit unbuildable && program '' && commit mended &&
program '--fault 9:water:water.volume:3,4' && commit culprit && commit later)";

TEST_F(Bisect, BuildsARevisionOnceAndLeavesTheCheckoutAlone) {
    ASSERT_EQ(shell(stand_in_history).exit_code, 0);
    const std::string line = "cd repo && retick bisect ../flood.toml --no-frames --out ../out --with-rev ";
    EXPECT_EQ(expect_exit(1, line + "HEAD~1")["tick"].integer(), 9);
    EXPECT_THAT(shell(line + "culprit").err, Not(HasSubstr("[1/1]")));
    EXPECT_THAT(error_of(3, line + "unbuildable"), HasSubstr("does not build"));
    EXPECT_THAT(error_of(2, line + "'no such; thing'"), HasSubstr("git knows no commit"));
    EXPECT_EQ(shell("git -C repo status --porcelain").out, "");
}

TEST_F(Bisect, GivesARevisionItsOwnDataFiles) {
    ASSERT_EQ(shell(stand_in_history).exit_code, 0);
    const auto rock = [](int id) { return fmt::format("[materials.rock]\nid = {}\ncolour = '#808080'\n", id); };
    write("repo/scenarios/data/rock.toml", rock(100));
    ASSERT_EQ(shell(std::string(git_identity) + "cd repo && git checkout -q sound && git add -A && git commit -qm rock")
                  .exit_code,
              0);
    // The scenario and one of its files are new.
    write("repo/scenarios/data/new.toml", "[materials.rock]\ngrain = 0.5\n");
    write("repo/scenarios/cliff.toml",
          "ticks = 2\nsystems = []\ndata = ['data/rock.toml', 'data/new.toml']\nworld.size = [8, 8, 8]\n"
          "[[build]]\ndo = 'fill'\nbox = [[0, 0, 0], [1, 1, 1]]\nmaterial = 'rock'\n");
    const std::string line = "cd repo && retick bisect scenarios/cliff.toml --no-frames --with-rev HEAD";
    EXPECT_EQ(expect_exit(0, line)["notes"].to_string(), "[]");
    write("repo/scenarios/data/rock.toml", rock(101));
    const Json json = expect_exit(1, line);
    EXPECT_EQ(json["setting"].text(), "data.materials.rock.id");
    EXPECT_EQ(std::pair(json["ours"].integer(), json["theirs"].integer()), std::pair(101L, 100L));
    EXPECT_EQ(read("repo/scenarios/data/rock.toml"), rock(101));
}

TEST_F(Bisect, TheToolForGitFindsTheCommitAndSkipsOneThatDoesNotBuild) {
    ASSERT_EQ(shell(stand_in_history).exit_code, 0);
    const std::string tool = shell_word(std::filesystem::absolute("tools/git-bisect-step").string());
    ASSERT_EQ(shell("retick run flood.toml --record good.rtk && retick check flood.toml --update").exit_code, 0);
    const ProgramRun run = shell("cd repo && git bisect start later sound && git bisect run " + tool + " ../good.rtk");
    EXPECT_EQ(shell("git -C repo describe --tags bisect/bad").out, "culprit\n") << run.all();
    const auto verdict_on = [&](std::string_view commit, std::string_view file) {
        return shell(fmt::format("cd repo && git checkout -q {} && {} {}", commit, tool, file)).exit_code;
    };
    EXPECT_EQ(verdict_on("unbuildable", "../good.rtk"), 125);
    EXPECT_EQ(verdict_on("mended", "../flood.toml --golden ../golden"), 0);
    EXPECT_EQ(verdict_on("culprit", "../flood.toml --golden ../golden"), 1);
    EXPECT_EQ(verdict_on("mended", "../missing.rtk"), 255);
}

/// A user's project in a folder of its repository. Its program is a script around retick_buggy, whose default is 1 in
/// the first two commits and then 3. It builds only with its own setting, and with a Retick that is installed aside.
const std::string stand_in_project = std::string(git_identity) + R"sh(
mkdir -p prefix/share/retick repo/game && touch prefix/share/retick/retickConfig.cmake && cd repo && git init -q &&
echo build >.gitignore && cat >game/CMakeLists.txt <<'END' &&
cmake_minimum_required(VERSION 3.20)
project(game NONE)
find_package(retick REQUIRED)
add_custom_command(OUTPUT bin/game COMMAND ${CMAKE_COMMAND} -E copy ${SCRIPT} bin/game DEPENDS ${SCRIPT})
add_custom_target(everything ALL DEPENDS bin/game)
END
commit() { git add -A && git commit -q --allow-empty -m "$1" && git tag "$1"; } &&
program() { printf '#!/bin/sh\n# retick-bisect-peer\nRETICK_RATE=%s exec retick_buggy "$@"\n' "$1" >game/script; } &&
program 1 && chmod +x game/script && (cd game && ./script check ../../tuned.toml --update) && commit sound && commit idle &&
program 3 && (cd game && ./script check ../../tuned.toml --update) && commit culprit && commit later &&
cmake -S game -B game/build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/../prefix" -DSCRIPT="$PWD/game/script")sh";

TEST_F(Bisect, BuildsARevisionOfAUsersProgramAsItsOwnFolderWasConfigured) {
    write("tuned.toml", yard("'dialled'"));
    ASSERT_EQ(shell(stand_in_project +
                    R"sh( && mkdir -p game/build/bin && cp "$(command -v retick_buggy)" game/build/bin/game)sh")
                  .exit_code,
              0);
    const std::string line = "cd repo && game/build/bin/game bisect ../tuned.toml --no-frames --out ../out --with-rev ";
    expect_exit(0, line + "sound");
    EXPECT_EQ(expect_exit(1, line + "culprit")["setting"].text(), "dialled.rate");
    EXPECT_EQ(shell("git -C repo status --porcelain").out, "");
}

TEST_F(Bisect, TheToolForGitBuildsAUsersProgramAndHoldsItToTheGoodGoldens) {
    write("tuned.toml", yard("'dialled'"));
    ASSERT_EQ(shell(stand_in_project).exit_code, 0);
    const ProgramRun run = shell(fmt::format(
        "cd repo && git bisect start later sound && git bisect run {} --project game -DSCRIPT=\"$PWD/game/script\" "
        "../tuned.toml",
        shell_word(std::filesystem::absolute("tools/git-bisect-step").string())));
    EXPECT_EQ(shell("git -C repo describe --tags bisect/bad").out, "culprit\n") << run.all();
}

TEST_F(Synctest, PassesASoundWorldInEveryMode) {
    const Json json = expect_exit(0, "retick synctest flood.toml");
    EXPECT_TRUE(json["passed"].flag());
    ASSERT_EQ(json["modes"].items().size(), all_modes().size());
    for (const Json& mode : json["modes"].items()) {
        EXPECT_EQ(mode["skipped"].is_null(), mode["name"].text() != "render" || !list_devices().empty());
    }
}

TEST_F(Synctest, EveryModeCanFail) {
    const Json json = expect_exit(1, "retick synctest flood.toml --no-frames --fault 12:water:water.volume:3,4");
    for (const Json& mode : json["modes"].items()) {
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
        if (mode["passed"].flag()) continue;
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

/// 500 inputs, of which the 123rd arms what the 401st strikes, and the 450th is another crash.
std::string five_hundred_inputs() {
    std::string text = "ticks = 1200\nsystems = ['fragile', 'brittle']\nworld.size = [8, 8, 8]\n";
    for (int number = 1; number <= 500; ++number) {
        std::string command = number % 2 == 0 ? fmt::format("do = 'arm'\ntrap = {}", number % 20)
                                              : fmt::format("do = 'strike'\ntrap = {}", number % 20);
        if (number == 123) command = "do = 'arm'\ntrap = 31";
        if (number == 401) command = "do = 'strike'\ntrap = 31";
        if (number == 450) command = "do = 'crash'";
        text += fmt::format("[[input]]\ntick = {}\n{}\n", 2 * number, command);
    }
    return text;
}

TEST_F(Shrink, TakesFiveHundredInputsDownToTheTwoThatCrash) {
    write("long.toml", five_hundred_inputs());
    ASSERT_EQ(shell("retick_buggy run long.toml --record crash.rtk").exit_code, 134);
    for (const std::string source : {"long.toml", "crash.rtk"}) {
        const Json json = expect_exit(0, "retick_buggy shrink " + source + " --out least.toml");
        EXPECT_EQ(json["inputs"].integer(), 2);
        EXPECT_EQ(json["ticks"].integer(), 1);
        EXPECT_THAT(read("least.toml"),
                    HasSubstr("do = \"arm\"\ntrap = 31\n\n[[input]]\ntick = 1\ndo = \"strike\"\ntrap = 31"));
        EXPECT_THAT(shell("retick_buggy run least.toml").err, HasSubstr("a trap was struck"));
    }
}

TEST_F(Shrink, KeepsTheTicksThatAFailureNeeds) {
    write("wet.toml", small_flood() +
                          "[[probe]]\nname = 'far'\nof = 'water.level'\nat = [28, 30]\n"
                          "[[expect]]\nprobe = 'far'\ntick = '0:40'\nmax = 0\n");
    const Json json = expect_exit(0, "retick shrink wet.toml --out least.toml");
    EXPECT_EQ(json["failure"].text(), "far above 0");
    EXPECT_EQ(json["inputs"].integer(), 1);
    expect_exit(1, "retick run least.toml");
    expect_exit(0, fmt::format("retick run least.toml --ticks {}", json["ticks"].integer() - 1));
}

TEST_F(Shrink, FollowsTheExitStatusOfACommand) {
    write("long.toml", five_hundred_inputs());
    const Json json = expect_exit(0, R"(retick_buggy shrink long.toml --out 'a b.toml' --while )"
                                     R"('grep -q "trap = 31" "$1" || exit 4; grep -q \"crash\" "$1" && exit 3')");
    EXPECT_EQ(json["failure"].text(), "exit status 3");
    EXPECT_EQ(json["inputs"].integer(), 2);
    EXPECT_EQ(json["ticks"].integer(), 1);
}

TEST_F(Shrink, WarnsOfACommandThatFailsOnAnything) {
    const ProgramRun run = shell(R"(retick shrink flood.toml --out least.toml --while 'retick run "$1" --tiks 3')");
    EXPECT_THAT(run.err, HasSubstr("may fail for a reason of its own"));
    EXPECT_THAT(run.err, HasSubstr("--tiks"));
}

TEST_F(Shrink, RefusesWhatDoesNotFail) {
    EXPECT_THAT(error_of(2, "retick shrink flood.toml --out least.toml"), HasSubstr("nothing to shrink"));
    EXPECT_THAT(error_of(2, "retick shrink flood.toml --out least.toml --while true"), HasSubstr("nothing to shrink"));
    EXPECT_THAT(error_of(2, "retick shrink flood.toml --out least.toml --while ./none"), HasSubstr("cannot start"));
    EXPECT_FALSE(has("least.toml"));
}

}  // namespace
}  // namespace retick
