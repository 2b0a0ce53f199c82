#include <fmt/core.h>

#include <map>

#include "harness/testing/command_test.hpp"

namespace retick {
namespace {

using testing::HasSubstr;
using testing::Not;

class TriageTest : public CommandTest {
protected:
    /// Records the inputs on an empty world, however that ends.
    void record(const std::string& path, const std::string& inputs, const std::string& systems) const {
        write("made.toml",
              fmt::format("ticks = 30\nsystems = [{}]\nworld.size = [8, 8, 8]\ninput = [{}]", systems, inputs));
        shell(fmt::format("mkdir -p $(dirname {0}); retick_buggy run made.toml --threads 1 --record {0}", path));
    }
    /// The entries of `replays`, by path.
    std::map<std::string, Json> sorted(const std::string& arguments) const {
        std::map<std::string, Json> entries;
        for (const Json& entry : json_of("retick_buggy triage " + arguments)["replays"].items())
            entries.emplace(entry["path"].text(), entry);
        return entries;
    }
};

TEST_F(TriageTest, GivesEachCrashSiteOneGroup) {
    for (const int tick : {9, 4}) {
        const auto plant = [&](const std::string& name, const std::string& command) {
            record(fmt::format("in/{}/{}.rtk", tick, name),
                   fmt::format("{{tick = 1, do = 'arm', trap = {0}}}, {{tick = {0}, {1}}}", tick, command),
                   "'brittle', 'fragile', 'reckless'");
        };
        plant("abort", "do = 'crash'");
        plant("left", "do = 'reckless.left'");
        plant("right", "do = 'reckless.right'");
        plant("trap", fmt::format("do = 'strike', trap = {}", tick));
    }
    const Json result = json_of("retick_buggy triage in");
    ASSERT_EQ(result["groups"].items().size(), 4U) << result.to_string();
    for (const Json& group : result["groups"].items()) {
        EXPECT_EQ(group["count"].integer(), 2);
        EXPECT_EQ(group["status"].text(), "crash");
        EXPECT_THAT(group["shortest"].text(), testing::StartsWith("in/4/"));
        EXPECT_NE(shell(group["repeat"].text()).exit_code, 0);
    }
}

TEST_F(TriageTest, GroupsDesyncsByTheirFirstFieldsAndExpectationsByTheirBound) {
    write("full.toml", small_flood() + "\n[[expect]]\nprobe = 'volume'\ntick = '3:9'\nmax = 0\n");
    succeed("mkdir in; retick run flood.toml --record in/clean.rtk; retick note in/clean.rtk --tick 3 'looks odd'");
    shell("retick run full.toml --record in/full.rtk; retick run full.toml --ticks 12 --record in/full-too.rtk");
    // Only the first of these spreads to the water within its tick.
    shell("retick run flood.toml --record in/early.rtk --fault 5:commands:terrain.material:2,2,5");
    shell("retick run flood.toml --record in/late.rtk --fault 20:water:terrain.material:2,2,5");
    shell("retick run flood.toml --record in/wet.rtk --fault 7:water:water.volume:2,2");
    const auto found = sorted("in");
    EXPECT_EQ(found.at("in/early.rtk")["group"].text(), "differs first in terrain.material");
    EXPECT_EQ(found.at("in/late.rtk")["group"].text(), "differs first in terrain.material");
    EXPECT_EQ(found.at("in/wet.rtk")["group"].text(), "differs first in water.volume");
    EXPECT_EQ(found.at("in/wet.rtk")["tick"].integer(), 7);
    EXPECT_EQ(found.at("in/full.rtk")["status"].text(), "expectation");
    EXPECT_EQ(found.at("in/full-too.rtk")["group"].text(), "volume is above 0");
    EXPECT_EQ(found.at("in/clean.rtk")["status"].text(), "clean");
    EXPECT_TRUE(found.at("in/clean.rtk")["group"].is_null());
    EXPECT_EQ(found.at("in/clean.rtk")["notes"].items().at(0)["text"].text(), "looks odd");
}

TEST_F(TriageTest, NoFileStopsTheRest) {
    succeed("mkdir in; retick run flood.toml --keyframes 0 --record in/renamed.dat");
    std::string bytes = read("in/renamed.dat");
    write("in/cut.rtk", bytes.substr(0, bytes.size() - 40));
    bytes[bytes.size() - 200] ^= 1;
    write("in/flipped.rtk", bytes);
    write("in/empty.rtk", "");
    write("in/-a <b>.txt", "hello");
    write("made.toml", "ticks = 9\nsystems = ['endless']\nworld.size = [8, 8, 8]");
    shell("mkfifo in/pipe.rtk; ln -s . in/loop; ln -s gone in/link.rtk; cp " +
          std::filesystem::absolute("harness/testing/first_release/yard.rtk").string() + " in/old.rtk");
    shell(
        "retick_buggy run made.toml --record in/hang.rtk & until retick info in/hang.rtk --json | grep -q "
        "'\"ticks\":2' || ! kill -0 $!; do sleep 0.05; done; kill -9 $!; wait; retick note in/hang.rtk 'it froze'");
    std::map<std::string, std::string> statuses;
    // Only the hang gets a limit that a loaded machine could reach.
    auto found = sorted("in/hang.rtk --timeout 2");
    shell("rm in/hang.rtk");
    found.merge(sorted("in in/cut.rtk"));
    for (const auto& [path, entry] : found) statuses[path.substr(3)] = entry["status"].text();
    EXPECT_EQ(statuses, (std::map<std::string, std::string>{{"-a <b>.txt", "damaged"},
                                                            {"cut.rtk", "unfinished"},
                                                            {"empty.rtk", "damaged"},
                                                            {"flipped.rtk", "damaged"},
                                                            {"hang.rtk", "crash"},
                                                            {"link.rtk", "damaged"},
                                                            {"old.rtk", "old-rules"},
                                                            {"pipe.rtk", "damaged"},
                                                            {"renamed.dat", "clean"}}));
    EXPECT_EQ(found.at("in/hang.rtk")["group"].text(), "a hang in the turn of endless");
    EXPECT_EQ(found.at("in/hang.rtk")["notes"].items().at(0)["text"].text(), "it froze");
    expect_exit(2, "retick triage nowhere");
}

TEST_F(TriageTest, ItsPageKeepsNotesAsTextAndIsNoReportItself) {
    succeed("mkdir in; retick run flood.toml --record 'in/<i>.rtk'; retick note 'in/<i>.rtk' '<script>x</script>'");
    for (int run = 0; run < 2; ++run) EXPECT_EQ(sorted("in --out in").size(), 1U);
    const std::string page = read("in/triage.html");
    EXPECT_THAT(page, HasSubstr("&#60;script&#62;x"));
    EXPECT_THAT(page, Not(HasSubstr("<i>")));
}

class ShareTest : public CommandTest {
protected:
    ShareTest() {
        succeed(
            "retick run flood.toml --keyframes 10 --record bug.rtk; retick note bug.rtk --tick 2 'private'; "
            "retick note bug.rtk --tick 25 '</q><b>x'");
    }
    void download(const std::string& page, const std::string& file) const {
        succeed(fmt::format(R"(grep -o 'octet-stream;base64,[^"]*' {} | cut -d, -f2 | base64 -d > {})", page, file));
    }
};

TEST_F(ShareTest, HoldsTheReplayItsNotesAndItsProbes) {
    succeed("retick share bug.rtk --out bug.html --frames 0");
    download("bug.html", "got.rtk");
    EXPECT_EQ(read("got.rtk"), read("bug.rtk"));
    EXPECT_THAT(read("bug.html"), testing::AllOf(HasSubstr("&#60;/q&#62;&#60;b&#62;x"), HasSubstr("<figcaption>volume"),
                                                 HasSubstr("<b>dig</b>")));
}

TEST_F(ShareTest, GivesAwayNothingOutsideItsRange) {
    EXPECT_THAT(succeed("retick share bug.rtk --out bug.html --frames 0 --ticks 20:30").err,
                HasSubstr("the note at tick 2 lies outside the range"));
    EXPECT_THAT(read("bug.html"), Not(HasSubstr("private")));
    download("bug.html", "got.rtk");
    EXPECT_EQ(json_of("retick verify got.rtk")["ticks_compared"].integer(), 11);
    EXPECT_EQ(json_of("retick info got.rtk")["notes"].items().size(), 1U);
}

TEST_F(ShareTest, SaysWhereItPartsFromTheRecordingAndSurvivesACrash) {
    shell("retick run flood.toml --record bad.rtk --fault 7:water:water.volume:2,2");
    EXPECT_THAT(succeed("retick share bad.rtk --out bad.html --frames 0").err, HasSubstr("from tick 7"));
    write("crash.toml", "ticks = 9\nsystems = ['brittle']\nworld.size = [8, 8, 8]\ninput = [{tick = 5, do = 'crash'}]");
    shell("retick_buggy run crash.toml --record crash.rtk");
    EXPECT_FALSE(json_of("retick_buggy share crash.rtk --out crash.html --frames 0")["complete"].flag());
    expect_exit(2, "retick share flood.toml --out no.html");
    EXPECT_FALSE(has("no.html"));
}

TEST_F(ShareTest, TrimTellsOfEachNoteThatItLeavesOut) {
    const Json left_out = json_of("retick trim bug.rtk --ticks 0:10 --out short.rtk")["notes_left_out"];
    EXPECT_EQ(left_out.to_string(), "[25]");
    EXPECT_EQ(succeed("retick trim bug.rtk --ticks 2:25 --out short.rtk").err, "");
}

TEST_F(ShareTest, ARecordingOfAReplayKeepsItsNotesOrTellsOfThem) {
    EXPECT_EQ(succeed("retick run bug.rtk --record all.rtk").err, "");
    EXPECT_EQ(json_of("retick info all.rtk")["notes"].to_string(), json_of("retick info bug.rtk")["notes"].to_string());
    EXPECT_THAT(succeed("retick run bug.rtk --from 10 --record late.rtk").err, HasSubstr("the note at tick 2 lies"));
    EXPECT_THAT(succeed("retick run bug.rtk --ticks 10 --record early.rtk").err, HasSubstr("the note at tick 25 lies"));
    for (const auto& [file, tick] : {std::pair{"late.rtk", 25}, std::pair{"early.rtk", 2}}) {
        const Json notes = json_of(fmt::format("retick info {}", file))["notes"];
        ASSERT_EQ(notes.items().size(), 1U);
        EXPECT_EQ(notes.items().at(0)["tick"].integer(), tick);
        succeed(fmt::format("retick verify {}", file));
    }
}

TEST_F(ShareTest, ShrinkKeepsTheNotesAsComments) {
    succeed("retick shrink bug.rtk --out least.toml --while false");
    EXPECT_THAT(read("least.toml"), testing::AllOf(HasSubstr("# Tick 2: \"private\""), HasSubstr("# Tick 25: ")));
    succeed("retick run least.toml");
}

}  // namespace
}  // namespace retick
