#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/testing/workspace.hpp"
#include "render/image.hpp"

namespace retick {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Program : public testing::Test, public Workspace {
protected:
    Program() { write("flood.toml", small_flood()); }

    std::string final_hash(const std::string& arguments) const {
        const ProgramRun run = shell("retick --json run " + arguments);
        EXPECT_EQ(run.exit_code, 0) << run.all();
        return run.json()["final_hash"].text();
    }
};

TEST_F(Program, RunWritesALineForEachTick) {
    const std::string hash = final_hash("flood.toml --hashes hashes.txt --probes probes.csv");
    EXPECT_THAT(read("hashes.txt"), testing::AllOf(StartsWith("0 "), EndsWith("\n40 " + hash + "\n")));
    EXPECT_EQ(std::ranges::count(read("hashes.txt"), '\n'), 41);
    EXPECT_THAT(read("probes.csv"),
                testing::AllOf(StartsWith("tick,volume,ledger\n0,0.5,0\n"), EndsWith("\n40,0.5,0\n")));
}

TEST_F(Program, AFaultOnWaterShowsInTheLedger) {
    final_hash("flood.toml --fault 20:water:water.volume:3,3 --probes probes.csv");
    EXPECT_THAT(read("probes.csv"),
                testing::AllOf(HasSubstr("\n19,0.5,0\n"), HasSubstr(",-1\n21,"), EndsWith(",-1\n")));
}

TEST_F(Program, OptionsChangeTheScenarioAsItsFileWould) {
    write("edited.toml", "seed = 9\n" + small_flood() + "[Water]\ndamping = 0.0\n");
    EXPECT_EQ(final_hash("flood.toml --seed 9 --set water.damping=0"), final_hash("edited.toml"));
    EXPECT_NE(final_hash("flood.toml"), final_hash("edited.toml"));
    const std::string early = final_hash("flood.toml --ticks 3");
    EXPECT_THAT(shell("retick run flood.toml --hashes /dev/stdout --quiet").out, HasSubstr("\n3 " + early + "\n"));
}

TEST_F(Program, RunFailsOnAnExpectationUnlessItEndsBefore) {
    write("wrong.toml", small_flood() + "[[expect]]\nprobe = 'volume'\ntick = 30\nmin = 1\n");
    const ProgramRun run = shell("retick run wrong.toml");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.out, HasSubstr("wrong.toml:23: volume is 0.5 at tick 30, expected at least 1"));
    EXPECT_EQ(shell("retick run wrong.toml --ticks 29").exit_code, 0);
}

TEST_F(Program, ARunFromTheMiddleChecksTheTicksOfARangeThatAreLeft) {
    write("wrong.toml", small_flood() + "[[expect]]\nprobe = 'volume'\ntick = '3:40:10'\nmin = 1\n" +
                            "[[expect]]\nprobe = 'volume'\ntick = '0:13'\nmin = 1\n");
    const auto failed_ticks = [&](const std::string& from) {
        std::vector<std::int64_t> ticks;
        for (const Json& failure :
             shell("retick run wrong.toml --json --from " + from).json()["failed_expectations"].items())
            ticks.push_back(failure["tick"].integer());
        return ticks;
    };
    EXPECT_THAT(failed_ticks("0"), testing::ElementsAre(0, 3));
    EXPECT_THAT(failed_ticks("13"), testing::ElementsAre(13, 13));
    EXPECT_THAT(failed_ticks("14"), testing::ElementsAre(23));
    EXPECT_THAT(failed_ticks("34"), testing::IsEmpty());
}

TEST_F(Program, ReadsAScenarioAsWindowsEditorsSaveIt) {
    EXPECT_EQ(shell(R"(sed 's/$/\r/' flood.toml >crlf.toml; iconv -t UTF-16 crlf.toml >'é 16.toml';
                       (printf '\357\273\277'; sed 's/"stone"/"Stone"/; s/= 5$/= 5.0/; s/"dig"/"DIG"/' flood.toml) >bom.toml)")
                  .exit_code,
              0);
    for (const char* file : {"crlf.toml", "'é 16.toml'", "bom.toml"})
        EXPECT_EQ(final_hash(file), final_hash("flood.toml"));
}

TEST_F(Program, AScenariosOwnDataAddsAMaterial) {
    write("in/data/marble.toml", "[materials.marble]\nid = 200\ncolour = '#eeeeee'\n");
    write("in/a.toml", "data = ['data/marble.toml']\n" + small_flood());
    EXPECT_EQ(final_hash("in/a.toml"), final_hash("flood.toml"));
    write("in/b.toml",
          read("in/a.toml") + "[[build]]\ndo = 'fill'\nbox = [[50, 0, 0], [51, 1, 1]]\nmaterial = 'marble'\n");
    EXPECT_NE(final_hash("in/b.toml"), final_hash("flood.toml"));
}

TEST_F(Program, BadScenariosExit2WithFileLineAndMend) {
    struct Case {
        std::string before;
        std::string after;
        int line;
        std::string mend;
    };
    write("cut.vox", std::string_view("VOX \x96\0\0\0MAIN\0\0", 14));
    const std::string fill = "[[build]]\ndo = 'fill'\n";
    const std::vector<Case> cases{
        {"sead = 1\n", "", 1, "did you mean \"seed\""},
        {"name = '../x'\n", "", 1, "no slash"},
        {"", "[[build]\n", 23, "not valid TOML"},
        {"", "[water]\ndampng = 1\n", 24, "did you mean \"damping\""},
        {"", "[water]\ndamping = -1\n", 24, "out of range"},
        {"", "[materials.stone]\ngrain = 0\n", 23, "write data.materials"},
        {"", fill + "box = [[0, 0, 0], [1, 1, 1]]\nmaterial = 'stoen'\n", 26, "did you mean \"stone\""},
        {"", fill + "box = [[0, 0, 0], [72, 1, 1]]\nmaterial = 'stone'\n", 25, "[71, 39, 15]"},
        {"", fill + "material = 'stone'\n", 23, "\"box\" is missing"},
        {"", "[[build]]\ndo = 'import'\nfile = 'cut.vox'\nat = [0, 0, 0]\n", 25, "cut.vox"},
        {"", "[[build]]\ndo = 'import'\nfile = 'none.vox'\nat = [0, 0, 0]\n", 25, "there is no file none.vox"},
        {"", "[[input]]\ntick = 41\ndo = 'dig'\n", 24, "raise ticks"},
        {"", "[[expect]]\nprobe = 'volum'\ntick = 1\nmin = 0\n", 24, "did you mean \"volume\""},
        {"", "[[expect]]\nprobe = 'volume'\ntick = 1\n", 23, "could never fail"},
        {"", "[frame]\nname = 'a'\n", 23, "[[frame]]"},
        {"", "[[frame]]\nname = 'a'\nticks = [0]\neye = [1, 2, 3]\n", 23, "look_at"},
    };
    for (const Case& bad : cases) {
        write("bad.toml", bad.before + small_flood() + bad.after);
        const ProgramRun run = shell("retick run bad.toml --json --hashes hashes.txt");
        ASSERT_EQ(run.exit_code, 2) << bad.mend;
        const Json error = run.json()["error"];
        EXPECT_THAT(error["message"].text(), HasSubstr(bad.mend));
        EXPECT_EQ(error["file"].text(), "bad.toml");
        EXPECT_EQ(error["line"].integer(), bad.line) << bad.mend;
    }
    EXPECT_EQ(files(), "bad.toml cut.vox flood.toml");
}

TEST_F(Program, DataAmongSettingsIsRefusedWithTheNameThatWorks) {
    const std::string start = "ticks = 1\nsystems = ['motion']\nworld.size = [8, 8, 8]\n";
    write("bad.toml", start + "[motion.capacity]\nsand = 800\n");
    const ProgramRun run = shell("retick run bad.toml");
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.all(), HasSubstr("write data.motion.capacity"));
    write("good.toml", start + "[data.motion.capacity]\nsand = 800\n");
    EXPECT_EQ(shell("retick run good.toml").exit_code, 0);
}

TEST_F(Program, BadUsageExits2WithAMend) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "name a command"},
        {"chek", "did you mean \"check\""},
        {"run", "SOURCE"},
        {"run none.toml", "check the path"},
        {"run flood.toml flood.toml", "one argument too many"},
        {"run flood.toml --tick 3", "did you mean \"--ticks\""},
        {"run flood.toml --ticks -1", "--ticks takes a number"},
        {"run flood.toml --threads 0", "--threads takes a number"},
        {"run flood.toml --set water", "KEY=VALUE"},
        {"run flood.toml --set 'world.size=[4096,4096,4096]'", "too large"},
        {"run flood.toml --set 'systems=[]'", "to systems"},
        {"run flood.toml --fault 1:water:terrain.material:1,1", "takes X,Y,Z"},
        {"describe --fault 1:water:water.volume:1,1", "never fires"},
        {"render flood.toml --ticks 41 --out out", "from 0 to 40"},
        {"render flood.toml --ticks 9:1 --out out", "FROM:TO"},
        {"render flood.toml --ticks 1 --size 10 --out out", "--size takes 2 numbers"},
        {"check --shard 0/2", "I from 1 to N"},
    };
    for (const auto& [line, mend] : cases) {
        const ProgramRun run = shell("retick --json " + line);
        EXPECT_EQ(run.exit_code, 2) << line;
        EXPECT_THAT(run.json()["error"]["message"].text(), HasSubstr(mend));
    }
}

TEST_F(Program, AFailedRunLeavesAnOldFileAsItWas) {
    write("hashes.txt", "old");
    EXPECT_EQ(shell("(ulimit -f 1; retick run flood.toml --ticks 9000 --hashes hashes.txt)").exit_code, 3);
    EXPECT_EQ(shell("timeout -s INT 0.3 retick run flood.toml --ticks 999999999 --hashes hashes.txt").exit_code, 124);
    EXPECT_EQ(read("hashes.txt"), "old");
    EXPECT_EQ(files(), "flood.toml hashes.txt");
}

TEST_F(Program, AFrameIsTheSameAloneOrInASequence) {
    const std::string render = "retick render flood.toml --json --eye -20,-30,40 --look-at 30,20,0 --size 40x30 ";
    const std::vector<Json> sequence = shell(render + "--ticks 0:40:20 --out all").json()["frames"].items();
    EXPECT_EQ(files("all"), "camera_000000.png camera_000020.png camera_000040.png");
    const std::vector<Json> alone = shell(render + "--ticks 0:40:20 --shard 3/3 --out one").json()["frames"].items();
    ASSERT_EQ(alone.size(), 1U);
    EXPECT_EQ(alone[0]["pixel_hash"].text(), sequence.at(2)["pixel_hash"].text());
    EXPECT_NE(alone[0]["pixel_hash"].text(), sequence.at(1)["pixel_hash"].text());
    EXPECT_EQ(alone[0]["pixel_hash"].text(), hex(pixel_hash(decode_png(read_file(path(alone[0]["path"].text()))))));
}

TEST_F(Program, DescribeListsWhatTheSystemsDeclare) {
    const Json water = shell("retick describe Water --json").json()["systems"].items().at(0);
    EXPECT_GE(water["rules_version"].integer(), 1);
    EXPECT_THAT(water["fields"].to_string(), HasSubstr(R"({"name":"water.volume","kind":"grid2")"));
    EXPECT_THAT(shell("retick describe").out, testing::ContainsRegex("setting  damping: .*default 0.2\\)"));
}

TEST(Quoting, KeepsTextAsText) {
    EXPECT_EQ(csv_cell("a,\"b\""), "\"a,\"\"b\"\"\"");
    EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
    EXPECT_EQ(xml_text("é<\x01\xff"), "é&#60;\ufffd\ufffd");
    const std::string nasty = "a b'c\"$(d)`e`\\\n*";
    EXPECT_EQ(Workspace().shell("printf %s " + shell_word(nasty)).out, nasty);
}

}  // namespace
}  // namespace retick
