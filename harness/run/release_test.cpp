#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "harness/replay/replay.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

using testing::AnyOf;
using testing::HasSubstr;
using testing::Not;

const Path release_folder = "harness/testing/first_release";

/// A copy of the files that the first release wrote.
class ReleaseFiles : public testing::Test, protected Workspace {
protected:
    ReleaseFiles() {
        make_folder(path({}));
        std::filesystem::copy(release_folder, path({}), std::filesystem::copy_options::recursive);
    }

    /// The result of a command that must succeed and leave nothing out.
    Json result_of(const std::string& arguments) const {
        const ProgramRun run = shell(fmt::format("retick {} --threads 1 --json", arguments));
        EXPECT_EQ(run.exit_code, 0) << arguments << "\n" << run.all();
        EXPECT_THAT(run.err, Not(HasSubstr("left out"))) << arguments;
        return run.json();
    }

    /// What the release said of each keyframe.
    std::vector<Json> keyframes_of(const std::string& name) const {
        return Json::parse(read(name + ".json"))["keyframes"].items();
    }

    static void expect_probes(const Json& ours, const Json& recorded) {
        for (const std::string& probe : recorded["probes"].keys()) {
            ASSERT_FALSE(ours["probes"][probe].is_null()) << probe;
            EXPECT_EQ(ours["probes"][probe].number(), recorded["probes"][probe].number()) << probe;
        }
    }

    static void expect_matter(const Json& ours, const Json& recorded) {
        std::map<std::string, std::int64_t> counted;
        for (const Json& line : ours["ledger"].items()) {
            EXPECT_EQ(line["counted"].integer(), line["booked"].integer()) << line.to_string();
            counted[line["substance"].text()] = line["counted"].integer();
        }
        for (const std::string& substance : recorded["ledger"].keys()) {
            EXPECT_EQ(counted[substance], recorded["ledger"][substance].integer()) << substance;
        }
    }

    /// Starts from a keyframe, finds its matter there, and keeps the ledger for some ticks more.
    void expect_to_go_on(const std::string& replay, const Json& keyframe) const {
        const std::int64_t tick = keyframe["tick"].integer();
        write("on.toml", fmt::format("start = {{replay = '{0}', tick = {1}}}\nticks = {2}\n"
                                     "probe = [{{name = 'error', of = 'ledger.error'}}]\n"
                                     "expect = [{{probe = 'error', tick = '{1}:{2}', min = 0, max = 0}}]\n",
                                     replay, tick, tick + 12));
        EXPECT_TRUE(result_of("run on.toml --record on.rtk")["passed"].flag());
        expect_matter(result_of(fmt::format("inspect on.rtk --tick {}", tick)), keyframe);
        result_of("verify on.rtk");
    }
};

class ReleaseReplay : public ReleaseFiles, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Release, ReleaseReplay, testing::Values("custom", "dish", "meadow", "words", "yard"),
                         [](const auto& instance) { return instance.param; });

TEST_P(ReleaseReplay, EachKeyframeGivesItsHashAndItsOldValues) {
    ASSERT_EQ(keyframes_of(GetParam()).size(), Replay(path(GetParam() + ".rtk")).survey().keyframes.size());
    for (const Json& keyframe : keyframes_of(GetParam())) {
        SCOPED_TRACE(keyframe["tick"].integer());
        const Json ours = result_of(fmt::format("inspect {}.rtk --tick {}", GetParam(), keyframe["tick"].integer()));
        EXPECT_EQ(ours["hash"].text(), keyframe["hash"].text());
        expect_probes(ours, keyframe);
        expect_matter(ours, keyframe);
    }
}

TEST_P(ReleaseReplay, AScenarioGoesOnFromEachKeyframeWithNoMatterLost) {
    for (const Json& keyframe : keyframes_of(GetParam())) {
        SCOPED_TRACE(keyframe["tick"].integer());
        expect_to_go_on(GetParam() + ".rtk", keyframe);
    }
}

TEST_P(ReleaseReplay, RebaseKeepsEveryInputAndProbeAndItsResultVerifies) {
    const Json rebased = result_of(fmt::format("rebase {}.rtk --out new.rtk", GetParam()));
    if (rebased["moved_rules"].items().empty()) {
        EXPECT_TRUE(rebased["first_changed_tick"].is_null()) << "a rule has changed, so its version must be raised";
    }
    EXPECT_TRUE(result_of("verify new.rtk")["moved_rules"].items().empty());
    const Replay old(path(GetParam() + ".rtk"));
    const Replay today(path("new.rtk"));
    EXPECT_EQ(today.last_tick(), old.last_tick());
    EXPECT_EQ(today.survey().inputs, old.survey().inputs);
    EXPECT_EQ(today.header().scenario["probe"].items().size(), old.header().scenario["probe"].items().size());
    EXPECT_EQ(result_of("inspect new.rtk")["probes"]["ledger.error"].integer(), 0);
}

TEST_P(ReleaseReplay, ItsScenarioAndItsExtractRun) {
    EXPECT_TRUE(result_of(fmt::format("run {}.toml --ticks 4", GetParam()))["passed"].flag());
    result_of(fmt::format("extract {}.rtk --out extracted/a.toml", GetParam()));
    result_of(fmt::format("rebase {}.rtk --out new.rtk", GetParam()));
    EXPECT_EQ(result_of("run extracted/a.toml --ticks 4")["final_hash"].text(),
              result_of("inspect new.rtk --tick 4")["hash"].text());
}

TEST_F(ReleaseFiles, TheKeyframesHoldValuesOfEverySystem) {
    std::set<std::string> systems;
    std::set<std::string> idle;
    std::set<std::string> live;
    for (const char* name : {"custom.rtk", "dish.rtk", "meadow.rtk", "yard.rtk"}) {
        const Replay replay(path(name));
        for (const std::int64_t tick : replay.survey().keyframes) {
            const State state = replay.state_of(replay.keyframe_for(tick));
            for (std::size_t index = 0; index < state.size(); ++index) {
                const bool is_empty = state[index].stored_chunks().empty();
                (is_empty ? idle : live).insert(state[index].info().name);
                if (!is_empty) systems.insert(state[index].info().owner);
            }
        }
    }
    EXPECT_EQ(systems.size(), 13) << "terrain, and the twelve that can be turned on";
    std::erase_if(idle, [&](const std::string& field) { return live.contains(field); });
    EXPECT_THAT(idle, testing::ElementsAre("ledger.water_spilled"));
}

TEST_F(ReleaseFiles, AReplayThatBeginsWithAStoredStateIsRebasedAndTrimmed) {
    const std::int64_t first = Replay(path("yard_trimmed.rtk")).first_tick();
    const std::vector<Json> keyframes = keyframes_of("yard");
    const auto keyframe = std::ranges::find(keyframes, first, [](const Json& each) { return each["tick"].integer(); });
    ASSERT_NE(keyframe, keyframes.end());
    result_of("rebase yard_trimmed.rtk --out new.rtk");
    result_of("verify new.rtk");
    const Json ours = result_of(fmt::format("inspect new.rtk --tick {}", first));
    expect_probes(ours, *keyframe);
    expect_matter(ours, *keyframe);

    result_of(fmt::format("trim yard.rtk --ticks {}:{} --out cut.rtk", first, first + 5));
    EXPECT_EQ(result_of(fmt::format("inspect cut.rtk --tick {}", first))["hash"].text(), (*keyframe)["hash"].text());
    expect_to_go_on("cut.rtk", *keyframe);
}

TEST_F(ReleaseFiles, AReplayKeepsWhatWordsInNamesMeant) {
    result_of("rebase words.rtk --out new.rtk");
    expect_probes(result_of("inspect new.rtk"), keyframes_of("words").back());
    const Value surfaces = Replay(path("new.rtk")).header().scenario["data"]["surfaces"];
    EXPECT_EQ(surfaces["wet_sand"]["soak"].integer(), 12);
    EXPECT_EQ(surfaces["oak_wood"]["soak"].integer(), 3);
    EXPECT_TRUE(surfaces["leaves_red"]["shelters"].flag());
    EXPECT_FALSE(surfaces.has("iron_leaves"));
}

TEST_F(ReleaseFiles, AKeyThatIsOnlyAWordStillServesItsMaterials) {
    const ProgramRun run = shell("retick inspect words.toml --threads 1 --json");
    ASSERT_EQ(run.exit_code, 0) << run.all();
    EXPECT_EQ(run.json()["probes"]["glass"].integer(), 1);
    EXPECT_EQ(run.json()["probes"]["petrified_wood"].integer(), 1);
    EXPECT_THAT(run.err,
                testing::ContainsRegex("words.toml:[0-9]+.*fuels.oak. names no material, only a word of oak_wood"));
    const ProgramRun misspelt = shell("retick run words.toml --set data.surfaces.oka.soak=1");
    EXPECT_EQ(misspelt.exit_code, 2);
    EXPECT_THAT(misspelt.err, HasSubstr("no such material"));
}

TEST_F(ReleaseFiles, NoColumnHasAnEmptyPart) {
    const std::string rows = result_of("inspect yard.rtk --table bodies.body").to_string();
    EXPECT_THAT(rows, HasSubstr("\"rotation.x\""));
    EXPECT_THAT(rows, Not(HasSubstr("..")));
    EXPECT_THAT(result_of("describe").to_string(), Not(testing::ContainsRegex("\"[a-z_.0-9]+\\.\\.[a-z_0-9]+\"")));
}

TEST_F(ReleaseFiles, TheGoldenIsComparedWith) {
    const std::string line = "retick check dish.toml --golden golden --no-frames --threads 1";
    const ProgramRun run = shell(line);
    if (result_of("info dish.rtk")["moved_rules"].items().empty()) {
        EXPECT_EQ(run.exit_code, 0) << run.all();
    } else {
        EXPECT_THAT(run.exit_code, AnyOf(0, 1, 4)) << run.all();
    }
    const ProgramRun faulty = shell("sed -i 's/^seed = 13/seed = 1/' dish.toml && " + line);
    EXPECT_THAT(faulty.all(), HasSubstr("differs from tick 0"));
}

TEST_F(ReleaseFiles, TheWeightsComeBackAsTheyWere) {
    const Json stored = Json::parse(read("data/weights.json"))["networks"];
    ASSERT_EQ(stored.keys().size(), 3);
    for (const char* source : {"custom.toml", "custom.rtk"}) {
        result_of(fmt::format("export {} --tick 4 --out again.json", source));
        EXPECT_EQ(Json::parse(read("again.json"))["networks"].to_string(), stored.to_string()) << source;
    }
}

}  // namespace
}  // namespace retick
