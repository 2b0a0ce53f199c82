#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/testing/command_test.hpp"
#include "render/image.hpp"

// Files as other systems, editors and tools leave them.

namespace retick {
namespace {

using testing::HasSubstr;

constexpr std::string_view cafe_composed = "caf\u00e9";
constexpr std::string_view cafe_decomposed = "cafe\u0301";

class SavedInput : public CommandTest {
protected:
    void write_marble_scenario(const std::string& data_file) const {
        write("marble.toml", "data = ['" + data_file + "']\n" + small_flood() +
                                 "[[build]]\ndo = 'fill'\nbox = [[50, 0, 0], [51, 1, 1]]\nmaterial = 'marble'\n");
    }
};

TEST_F(SavedInput, APathMayHaveAnotherCaseOrFormOfAccentUnlessTwoFilesFit) {
    const std::string composed(cafe_composed);
    write("my data/" + std::string(cafe_decomposed) + ".toml", "[materials.marble]\nid = 200\ncolour = '#eeeeee'\n");
    write_marble_scenario("my data/" + std::string(cafe_decomposed) + ".toml");
    const std::string clean = final_hash("marble.toml");
    write_marble_scenario("My Data\\CAF\u00c9.TOML");
    EXPECT_EQ(final_hash("marble.toml"), clean);

    write("my data/" + composed + ".toml", "");
    const ProgramRun ambiguous = shell("retick run marble.toml");
    EXPECT_EQ(ambiguous.exit_code, 2);
    EXPECT_THAT(ambiguous.err, testing::AllOf(HasSubstr("marble.toml:1: "), HasSubstr("differ only in letter case")));
    write_marble_scenario("my data/cafe.toml");
    EXPECT_THAT(shell("retick run marble.toml").err, HasSubstr("there is no file"));
}

TEST_F(SavedInput, NamesInDataAndExpectationsMayHaveAnotherCase) {
    write("lower.toml", small_flood() + "[data.materials.stone]\nsolid = false\n");
    write("upper.toml", small_flood() + "[data.Materials.STONE]\nsolid = false\n" +
                            "[[expect]]\nprobe = 'Ledger'\ntick = '0.0:40.0'\nmax = 0\n");
    EXPECT_EQ(final_hash("upper.toml"), final_hash("lower.toml"));
    EXPECT_NE(final_hash("lower.toml"), final_hash("flood.toml"));
    EXPECT_EQ(final_hash("flood.toml --ticks 9.0 --fault 5.0:Water:Water.Volume:3.0,3"),
              final_hash("flood.toml --ticks 9 --fault 5:water:water.volume:3,3"));
    EXPECT_EQ(shell("retick run flood.toml --fault 5.5:water:water.volume:3,3").exit_code, 2);
}

TEST_F(SavedInput, KeysMayHaveAnotherCase) {
    write("lower.toml", R"(name = 'Yard'
seed = 3
ticks = 12
systems = ['water', 'bodies']
world.size = [32, 32, 24]
water.damping = 3
data.materials.marble = {id = 200, colour = '#eeeeee'}
build = [{do = 'terrain', height = 4, relief = 0, props = {stone = 2}}, {do = 'pour', box = [[0, 0, 0], [3, 3, 9]]},
         {do = 'body', name = 'crate', box = [[9, 9, 18], [11, 11, 20]], material = 'marble'}]
input = [{tick = 2, do = 'push', body = 'crate', impulse = [9, 0, 0]}]
probe = [{name = 'east', of = 'body.velocity_x', body = 'crate'}]
expect = [{probe = 'east', tick = 4, min = 0.1}]
frame = [{name = 'a', path = [{tick = 0, eye = [0, 0, 9], look_at = [5, 5, 0]}]}]
)");
    succeed(R"(sed -E "s/[a-z_.]+ =/\U&/g; s/name = 'crate'/NAME = 'Crate'/I" lower.toml >upper.toml)");
    ASSERT_THAT(read("upper.toml"), HasSubstr("DATA.MATERIALS.MARBLE = {ID = 200"));
    EXPECT_EQ(final_hash("upper.toml"), final_hash("lower.toml"));
    EXPECT_EQ(final_hash("upper.toml --set Water.Damping=0"), final_hash("lower.toml --set water.damping=0"));
    EXPECT_NE(final_hash("upper.toml --set Water.Damping=0"), final_hash("lower.toml"));
    succeed("retick check upper.toml --update");
    EXPECT_EQ(files("golden"), "Yard/hashes.txt Yard/probes.txt");

    write("twice.toml", "Ticks = 3\n" + small_flood());
    EXPECT_THAT(shell("retick run twice.toml").err, HasSubstr("twice.toml:1: \"ticks\" is given twice"));
}

TEST_F(SavedInput, DataIsLaidOverItsNamesakeBySetAndByAStartedScenario) {
    EXPECT_EQ(final_hash("flood.toml --set data.Materials.STONE.solid=false"),
              final_hash("flood.toml --set data.materials.stone.solid=false"));

    write("own.toml", "[materials.Marble]\nid = 200\ncolour = '#eeeeee'\n");
    write_marble_scenario("own.toml");
    const std::string solid = final_hash("marble.toml --record marble.rtk");
    const std::string porous = final_hash("marble.rtk --set data.materials.Marble.solid=false");
    EXPECT_NE(porous, solid);
    EXPECT_EQ(final_hash("marble.rtk --set data.materials.marble.solid=false"), porous);

    const auto started_with = [&](const std::string& name) {
        write("started.toml",
              "start = {replay = 'marble.rtk', tick = 0}\nticks = 9\ndata.materials." + name + ".solid = false\n");
        return final_hash("started.toml");
    };
    EXPECT_EQ(started_with("marble"), started_with("Marble"));
}

TEST_F(SavedInput, TwoEntriesOfDataThatDifferOnlyInCaseAreRefused) {
    write("own.toml",
          "[materials.Marble]\nid = 200\ncolour = '#eeeeee'\n[materials.marble]\nid = 201\ncolour = '#111111'\n");
    write_marble_scenario("own.toml");
    const ProgramRun run = shell("retick run marble.toml");
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_THAT(run.err, HasSubstr("own.toml:4: Marble and marble are the same name"));
}

TEST_F(SavedInput, TextMayBeUtf8OrUtf16WithOrWithoutAMarkAndWithAnyLineEnds) {
    const std::string name = "caf\u00e9 \u6c34 \U0001f30a";
    for (const std::string start :
         {"", "\n", "# \u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\u6c34\n"}) {
        write("plain.toml", start + "name = '" + name + "'\nticks = 0\nsystems = []\nworld.size = [8, 8, 8]\n");
        const ProgramRun run = succeed(R"(for code in UTF-8 UTF-16LE UTF-16BE; do for mark in '' '\357\273\277'; do
            for ends in cat 'sed s/$/\r/' 'tr \n \r'; do
                { printf "$mark"; $ends <plain.toml; } | iconv -f UTF-8 -t $code >a.toml
                retick run a.toml | head -1 | cut -d, -f1
            done; done; done | uniq -c)");
        EXPECT_THAT(run.out, testing::EndsWith(" 18 " + name + "  tick 0\n")) << run.all();
    }
}

TEST_F(SavedInput, OtherEncodingsAreRefusedWithTheLine) {
    write("latin.toml", small_flood() + "# caf\xe9\n");
    EXPECT_THAT(expect_exit(2, "retick run latin.toml").err, HasSubstr("latin.toml:23: this is not UTF-8 text"));
    succeed("iconv -t UTF-16 flood.toml | head -c -1 >cut.toml");
    EXPECT_THAT(expect_exit(2, "retick run cut.toml").err, HasSubstr("this is not UTF-16"));
    succeed("retick run flood.toml --record a.rtk");
    EXPECT_THAT(expect_exit(2, "retick note a.rtk 'caf\xe9'").err, HasSubstr("not UTF-8"));
}

TEST_F(SavedInput, AMeshMayHaveAByteOrderMarkOrBeUtf16) {
    write("a.toml", small_flood() + "[[build]]\ndo = 'import'\nfile = 'boat.obj'\nheight = 9\nat = [40, 2, 0]\n");
    const std::string obj = read_text("scenarios/data/boat.obj");
    const std::string mtl = read_text("scenarios/data/boat.mtl");
    write("boat.obj", obj);
    write("boat.mtl", mtl);
    const std::string clean = final_hash("a.toml");

    write("boat.obj", "\xef\xbb\xbf" + obj.substr(obj.find("mtllib")));
    EXPECT_EQ(final_hash("a.toml"), clean);
    succeed(R"(for kind in obj mtl; do sed 's/$/\r/' boat.$kind | iconv -t UTF-16 >BOAT.$kind; rm boat.$kind; done)");
    write("BOAT.obj", "# Latin-1: \xe9\n" + obj);
    EXPECT_EQ(final_hash("a.toml"), clean);
    write("plain", obj);
    succeed("iconv -t UTF-16 plain >BOAT.obj");
    EXPECT_EQ(final_hash("a.toml"), clean);
}

TEST_F(SavedInput, GoldensSurviveACheckoutElsewhereAndAnOptimiser) {
    const std::string composed(cafe_composed);
    const std::string decomposed(cafe_decomposed);
    const std::string frame = composed + "_000000.png";
    write("scenarios/" + composed + ".TOML",
          small_flood() + "[[frame]]\nname = '" + composed + "'\nticks = [0]\nsize = [16, 12]\n");
    write("scenarios/Data/notes.toml", "not a scenario");
    succeed("retick check --update");
    succeed("cd golden/" + composed + R"( && sed -i 's/$/\r/' hashes.txt && optipng -quiet -force -i1 -nc -nb *.png)");
    constexpr std::size_t interlace_byte = 28;
    EXPECT_EQ(read("golden/" + composed + "/" + frame).at(interlace_byte), 1);
    succeed("retick check");

    succeed("cd golden && mv " + composed + "/" + frame + " " + composed + "/" + decomposed + "_000000.PNG && mv " +
            composed + " CAFE\u0301");
    const std::string before = files("golden");
    const ProgramRun run = succeed("retick check --json");
    EXPECT_EQ(run.json()["scenarios"].items().at(0)["frames_compared"].integer(), 1);
    EXPECT_EQ(run.err, "");
    succeed("retick check --update");
    EXPECT_EQ(files("golden"), before);
}

TEST_F(SavedInput, AnOptimiserMayMakeAFramePalettedOrGrey) {
    constexpr std::size_t depth_byte = 24;
    constexpr int side = 64;
    for (const bool is_grey : {false, true}) {
        Image image{.width = side, .height = side};
        for (int pixel = 0; pixel < side * side; ++pixel) {
            const auto level = static_cast<std::uint8_t>(pixel * pixel / 7 % (is_grey ? 256 : 4));
            image.rgb.insert(image.rgb.end(), {level, level, is_grey ? level : std::uint8_t{200}});
        }
        write_file(path("a.png"), encode_png(image));
        succeed("optipng -quiet -force a.png");
        EXPECT_EQ(read("a.png").substr(depth_byte, 2), std::string(is_grey ? "\x08\x00" : "\x02\x03", 2));
        EXPECT_TRUE(decode_png(read_file(path("a.png"))) == image);
    }
}

TEST_F(SavedInput, ExtensionsMayBeInCapitals) {
    succeed("retick run flood.toml --record in/A.RTK");
    EXPECT_THAT(succeed("retick check in").out, HasSubstr("1 passed"));
    succeed("retick trim in/A.RTK --ticks 2:9 --out B.Rtk && retick extract B.Rtk --out C.TOML && retick run C.TOML");
}

TEST_F(SavedInput, TheLocaleChangesNothing) {
    // Turkish has a decimal comma, and the small form of its I is not i.
    succeed("localedef -i tr_TR -f ISO-8859-9 ./tr_TR");
    EXPECT_EQ(succeed("LOCPATH=$PWD LC_ALL=tr_TR locale decimal_point").out, ",\n");
    write("a.toml", small_flood() + "[water]\ndamping = 0.25\n[[build]]\ndo = 'FILL'\n" +
                        "box = [[50, 0, 0], [51, 1, 1]]\nmaterial = 'SOIL'\n");
    const auto results_in = [&](const std::string& locale) {
        return succeed("export LOCPATH=$PWD LC_ALL=" + locale +
                       "; retick run a.toml --quiet --probes p --hashes h --record a.rtk && cat p h && "
                       "retick extract a.rtk --out b.toml && cat b.toml && retick info a.rtk --json")
            .all();
    };
    const std::string plain = results_in("C");
    EXPECT_EQ(results_in("tr_TR"), plain);
    EXPECT_EQ(results_in("xx_XX.missing"), plain);
}

}  // namespace
}  // namespace retick
