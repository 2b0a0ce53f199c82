#include <map>

#include "harness/desync/modes.hpp"
#include "harness/desync/testing/desync_test.hpp"
#include "harness/io/quoting.hpp"
#include "render/device_info.hpp"
#include "render/image.hpp"

namespace retick::desync_test {
namespace {

using testing::HasSubstr;
using Bisect = Desyncs;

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

}  // namespace
}  // namespace retick::desync_test
