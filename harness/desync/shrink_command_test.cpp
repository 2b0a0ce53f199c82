#include "harness/desync/testing/desync_test.hpp"

namespace retick::desync_test {
namespace {

using testing::HasSubstr;
using Shrink = Desyncs;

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
}  // namespace retick::desync_test
