#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "harness/run/session.hpp"
#include "harness/testing/command_test.hpp"

namespace retick {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

/// Far from the water, so that it stays one cell.
constexpr std::string_view lone_fault = "commands:terrain.material:70,5,12";

class Replays : public CommandTest {
protected:
    Replays() {
        write("flood.toml", small_flood() + "[[build]]\ndo = 'import'\nfile = 'model.vox'\nat = [30, 5, 0]\n" +
                                "[[input]]\ntick = 25\ndo = 'import'\nfile = 'model.vox'\nat = [40, 20, 0]\n");
        write_file(path("model.vox"), read_file("harness/import/vox_corpus/scene.vox"));
        succeed("retick run flood.toml --record a.rtk --keyframes 10 --hashes straight");
    }

    /// The lines of the straight run's hashes from one tick to another.
    std::string straight(int first, int last) const {
        return succeed(fmt::format("sed -n {},{}p straight", first + 1, last + 1)).out;
    }

    /// As an older build would have recorded it: other rules, which change a cell in tick 13.
    void record_under_other_rules(SystemList systems, const Path& name) const {
        const auto water = std::ranges::find(systems, "water", [](const SystemType& type) { return type.info.name; });
        water->info.rules_version += 100;
        const Source source = Source::open(path("flood.toml"), systems);
        Session session(source, {.run = {.threads = 1}, .faults = {Fault::parse("13:water:water.volume:3,3")}});
        session.record(path(name), {.keyframe_ticks = 10});
        session.seek(source.last_tick());
        session.finish_recording();
    }
};

TEST_F(Replays, ASeekToAnyTickGivesTheHashOfAStraightRunAndSimulatesOneStretch) {
    const Source source = Source::open(path("a.rtk"), built_in_systems());
    Session session(source, {.run = {.threads = 1}});
    const std::string hashes = "\n" + read("straight");
    for (std::int64_t step = 0; step <= 40; ++step) {
        const std::int64_t tick = step * 17 % 41;
        session.seek(tick);
        EXPECT_THAT(hashes, HasSubstr(fmt::format("\n{} {:016x}\n", tick, session.simulation().hash().sums().hash)));
    }
    // No tick is timed on the way to a keyframe.
    EXPECT_EQ(json_of("retick run a.rtk --from 30 --ticks 30")["timings"]["ticks_s"].number(), 0);
    succeed("retick run a.rtk --hashes again && cmp straight again");
    succeed(
        "retick render a.rtk --ticks 33 --size 48x32 --out x && retick render flood.toml --ticks 33 --size 48x32 "
        "--out y && diff -r x y");
}

TEST_F(Replays, TheCameraTrackIsOutsideTheHashAndCanBeRendered) {
    const Source source = Source::open(path("flood.toml"), built_in_systems());
    Session session(source, {.run = {.threads = 1}});
    Recorder& recorder = session.record(path("played.rtk"));
    for (int tick = 0; tick <= 9; ++tick) {
        recorder.camera(Value::table({{"eye", Int3{tick, -20, 30}}, {"look_at", Int3{20, 20, 0}}, {"fov", 50}}));
        session.advance();
    }
    session.finish_recording();
    succeed("retick diff played.rtk a.rtk && retick trim played.rtk --ticks 2:8 --out t.rtk");
    const auto last_frame = [&](const std::string& options) {
        return json_of("retick render --size 48x32 --out . " + options)["frames"].items().back()["pixel_hash"].text();
    };
    EXPECT_EQ(last_frame("t.rtk --ticks 2:7:5 --camera player"),
              last_frame("flood.toml --ticks 7 --eye 7,-20,30 --look-at 20,20,0 --fov 50"));
}

TEST_F(Replays, AFaultFailsVerifyAtItsTickWhoeverHasIt) {
    EXPECT_EQ(json_of("retick verify a.rtk")["ticks_compared"].integer(), 41);
    for (const int tick : {0, 17, 20, 40}) {
        const std::string fault = fmt::format("--fault {}:{}", tick, lone_fault);
        succeed("retick run flood.toml --keyframes 10 --record bad.rtk " + fault);
        for (const std::string& line : {"a.rtk --jobs 3 " + fault, std::string("bad.rtk --jobs 1")}) {
            const Json verdict = json_of("retick verify " + line, 1);
            EXPECT_EQ(verdict["first_bad_tick"].integer(), tick);
            EXPECT_EQ(verdict["ticks_compared"].integer(), tick + 1);
            EXPECT_THAT(verdict["fields"].texts(), testing::Contains("terrain.material"));
            EXPECT_EQ(verdict["place"].to_string(), R"({"kind":"columns","from":[64,0],"to":[95,31]})");
            EXPECT_EQ(verdict["cells_tick"].integer(), (tick + 9) / 10 * 10);
            EXPECT_EQ(verdict["cells"].items().at(0)["at"].to_string(), "[70,5,12]");
        }
    }
}

TEST_F(Replays, ShardsCoverEveryTickOnce) {
    succeed(fmt::format("retick run flood.toml --keyframes 10 --record bad.rtk --fault 25:{}", lone_fault));
    std::int64_t compared = 0;
    std::vector<int> exits;
    for (int shard = 1; shard <= 5; ++shard) {
        compared += json_of(fmt::format("retick verify a.rtk --shard {}/5", shard))["ticks_compared"].integer();
        exits.push_back(shell(fmt::format("retick verify bad.rtk --shard {}/5", shard)).exit_code);
    }
    EXPECT_EQ(compared, 41);
    EXPECT_THAT(exits, ElementsAre(0, 0, 0, 1, 0));
}

TEST_F(Replays, AKilledRecorderLeavesEveryTickThatItFinished) {
    int round = 0;
    for (const char* signal : {"KILL", "KILL", "KILL", "INT"}) {
        // The recorder takes the shell's place, as a job in the background would ignore Ctrl-C.
        const ProgramRun run = shell(fmt::format(
            "rm -f k.rtk; sh -c '(while kill -0 $$ && ! [ -s k.rtk ]; do sleep 0.01; done; sleep 0.0{}; kill -{} $$) & "
            "exec env --default-signal=INT retick run flood.toml --ticks 3000000 --keyframes 50 --record k.rtk'",
            mix(++round) % 50 + 10, signal));
        EXPECT_GT(run.exit_code, 128) << run.all();
        const ProgramRun verified = succeed("retick verify k.rtk --json");
        EXPECT_FALSE(verified.json()["complete"].flag());
        EXPECT_THAT(verified.err, HasSubstr("incomplete"));
        EXPECT_EQ(verified.json()["ticks_compared"].integer(), Replay(path("k.rtk")).last_tick() + 1);
    }
}

TEST_F(Replays, AFullDiskLeavesAPrefixAndDestroysNothing) {
    const std::string limited = fmt::format("ulimit -f {}; retick run flood.toml --ticks 9000 --keyframes 10 --record ",
                                            2 * file_size(path("a.rtk")) / 512);
    EXPECT_THAT(expect_exit(3, limited + "full.rtk").err, HasSubstr("recorded so far are in full.rtk"));
    const Json verdict = json_of("retick verify full.rtk");
    EXPECT_FALSE(verdict["complete"].flag());
    EXPECT_GT(verdict["ticks_compared"].integer(), 40);

    const std::string before = read("a.rtk");
    EXPECT_THAT(expect_exit(3, limited + "a.rtk").err, HasSubstr("a.rtk.incomplete"));
    succeed("retick verify a.rtk.incomplete");
    expect_exit(2, "retick run flood.toml --set water.dampin=1 --record a.rtk");
    expect_exit(2, "retick run flood.toml --fault 99:water:water.volume:1,1 --record a.rtk");
    expect_exit(2, "retick trim full.rtk --ticks 0:99999 --out a.rtk");
    expect_exit(3, "ulimit -f 1; retick rebase full.rtk --out a.rtk");
    expect_exit(2, "retick rebase a.rtk --out ./a.rtk");
    EXPECT_TRUE(read("a.rtk") == before);
    EXPECT_EQ(files(), "a.rtk a.rtk.incomplete flood.toml full.rtk model.vox straight");
}

TEST_F(Replays, ACrashIsRecordedRepeatedAndKept) {
    constexpr int aborted = 128 + SIGABRT;
    write("crash.toml", small_flood() + "[[input]]\ntick = 33\ndo = 'crash'\n");
    const std::string before = read("a.rtk");
    expect_exit(aborted, "retick_buggy run crash.toml --set 'systems=[\"water\", \"brittle\"]' --record a.rtk");
    EXPECT_TRUE(read("a.rtk.previous") == before);
    const Json info = json_of("retick info a.rtk");
    EXPECT_EQ(info["ticks"].integer(), 32);
    EXPECT_EQ(info["inputs"].items().back()["command"]["do"].text(), "crash");

    succeed("retick_buggy verify a.rtk");
    expect_exit(aborted, "retick_buggy run a.rtk");
    expect_exit(128 + SIGTRAP, "retick_buggy run a.rtk --break 33");
    EXPECT_THAT(expect_exit(2, "retick_buggy check a.rtk").all(), HasSubstr("incomplete"));
    expect_exit(aborted, "retick_buggy trim a.rtk --ticks 31:33 --out t.rtk && retick_buggy run t.rtk");
    expect_exit(aborted, "retick_buggy rebase a.rtk --out r.rtk && retick_buggy run r.rtk");
    expect_exit(aborted, "retick_buggy extract t.rtk --out t.toml && retick_buggy run t.toml");
    succeed("retick_buggy trim a.rtk --ticks 31:32 --out t.rtk && retick_buggy check t.rtk");

    const Json result = json_of("retick_buggy check t.toml --out failures", 1)["scenarios"].items().at(0);
    EXPECT_EQ(result["replay"].text(), "failures/t/t.rtk");
    expect_exit(aborted, "retick_buggy run failures/t/t.rtk");
}

TEST_F(Replays, TrimAndExtractNeedNoOtherFile) {
    succeed("rm flood.toml model.vox; retick note a.rtk --tick 20 'kept\nhere' && retick note a.rtk --tick 3 dropped");
    expect_exit(2, R"sh(retick note a.rtk "$(printf 'caf\351')")sh");
    succeed("retick trim a.rtk --ticks 13:35 --out t.rtk");
    EXPECT_EQ(json_of("retick verify t.rtk")["ticks_compared"].integer(), 23);
    EXPECT_EQ(json_of(fmt::format("retick verify t.rtk --fault 13:{}", lone_fault), 1)["first_bad_tick"].integer(), 13);
    const Json info = json_of("retick info t.rtk");
    EXPECT_EQ(info["keyframes"].to_string(), "[13,20,30]");
    EXPECT_EQ(info["notes"].to_string(), R"([{"tick":20,"text":"kept\nhere","author":""}])");

    succeed("retick extract a.rtk --out s/whole.toml && retick extract t.rtk --out s/part.toml && rm *.rtk");
    EXPECT_EQ(succeed("retick run s/whole.toml --quiet --hashes h && cat h").out, straight(0, 40));
    EXPECT_EQ(succeed("retick run s/part.toml --quiet --hashes h --record p.rtk && cat h").out, straight(13, 35));
    succeed(
        "retick check s --update && rm -r s/whole.toml golden/whole && retick check s && rm -r s && retick verify "
        "p.rtk");
}

TEST_F(Replays, ATrimKeepsADesyncAndSavesWhatPrecedesDamage) {
    succeed(fmt::format("retick run flood.toml --keyframes 10 --record bad.rtk --fault 17:{}", lone_fault));
    EXPECT_EQ(
        json_of("retick trim bad.rtk --ticks 15:22 --out t.rtk --quiet && retick verify t.rtk", 1)["first_bad_tick"]
            .integer(),
        17);
    EXPECT_THAT(expect_exit(2, "retick trim bad.rtk --ticks 18:22 --out t.rtk").err, HasSubstr("tick 10"));

    std::string bytes = read("a.rtk");
    bytes[Replay(path("a.rtk")).keyframe_for(20).offset - 9] ^= 1;
    write("a.rtk", bytes);
    for (const char* command : {"verify", "info", "run", "check"}) {
        EXPECT_THAT(expect_exit(2, fmt::format("retick {} a.rtk", command)).all(),
                    ContainsRegex("damaged.*--ticks 0:20"));
    }
    succeed("retick trim a.rtk --ticks 0:20 --out t.rtk && retick verify t.rtk");

    // The first keyframe, which a run that builds the world has no use for.
    bytes = read("t.rtk");
    bytes[Replay(path("t.rtk")).keyframe_for(0).offset - 9] ^= 1;
    write("t.rtk", bytes);
    EXPECT_THAT(expect_exit(2, "retick run t.rtk").err, HasSubstr("damaged"));
}

TEST_F(Replays, AScenarioStartsFromATickAndGoesItsOwnWay) {
    const std::string start = "systems = ['water']\nstart = {replay = 'a.rtk', tick = 27}\n";
    write("on.toml", start + "ticks = 40");
    EXPECT_EQ(succeed("retick run on.toml --quiet --hashes h && cat h").out, straight(27, 40));
    write("on.toml", start + "ticks = 40\n[[input]]\ntick = 31\ndo = 'dig'\nat = [20, 5, 2]\nradius = 3");
    EXPECT_EQ(json_of("retick diff on.toml a.rtk", 1)["tick"].integer(), 31);
    write("on.toml", start + "ticks = 20");
    EXPECT_THAT(expect_exit(2, "retick run on.toml").err, ContainsRegex("on.toml:3.*before the start"));
    write("on.toml", start + "ticks = 40\nworld.size = [8, 8, 8]");
    EXPECT_THAT(expect_exit(2, "retick run on.toml").err, HasSubstr("remove world"));
}

TEST_F(Replays, OtherRulesExitFourAndPassAfterRebase) {
    record_under_other_rules(built_in_systems(), "old.rtk");
    succeed("rm flood.toml model.vox; retick note old.rtk seen");
    EXPECT_THAT(expect_exit(4, "retick verify old.rtk").out, AllOf(HasSubstr("tick 13"), HasSubstr("water rules")));
    expect_exit(4, "retick check old.rtk");

    const ProgramRun stored = succeed("retick inspect old.rtk --tick 20 --json");
    EXPECT_EQ(stored.json()["hash"].text(),
              fmt::format("{:016x}", Replay(path("old.rtk")).read_from(20)->digest.sums.hash));
    EXPECT_EQ(stored.err, "");
    for (const char* line :
         {"inspect --tick 15", "export --tick 15 --out x.vdb", "render --ticks 15 --size 8x8 --out ."}) {
        EXPECT_THAT(succeed(fmt::format("retick {} old.rtk", line)).err, HasSubstr("under other rules"));
    }
    EXPECT_EQ(json_of("retick rebase old.rtk --out new.rtk")["first_changed_tick"].integer(), 13);
    succeed("retick verify new.rtk && retick diff new.rtk a.rtk");
    EXPECT_EQ(json_of("retick info new.rtk")["notes"].items().size(), 1U);
}

class Fossil final : public System {
public:
    static constexpr SystemInfo info{.name = "fossil", .about = "A system that no longer exists", .always_on = true};
    static constexpr Global<std::int32_t> age{"fossil.age"};

    explicit Fossil(Setup& setup) {
        setup.owns(age, "in ticks");
        setup.probe({.name = "fossil.age",
                     .measure = [](const View& view, const Value& /*arguments*/) { return view.read(age); }});
        setup.setting(Parameter::flag("buried", "a setting that no longer exists").otherwise(true));
    }
    void step(Tick& tick) const override { tick.write(age).set(tick.read(age) + 1); }
};

TEST_F(Replays, TheFieldsOfASystemThatIsGoneCanStillBeSeen) {
    SystemList systems = built_in_systems();
    systems.push_back(system_type<Fossil>());
    write("flood.toml", read("flood.toml") + "[[probe]]\nname = 'age'\nof = 'fossil.age'\n" +
                            "[[expect]]\nprobe = 'age'\ntick = 9\nmin = 9\n");
    record_under_other_rules(systems, "old.rtk");
    EXPECT_EQ(json_of("retick inspect old.rtk --tick 30 --table fossil.age")["rows"].items().at(0)["value"].integer(),
              30);
    EXPECT_THAT(expect_exit(4, "retick verify old.rtk").out, HasSubstr("fossil rules 1 -> none"));
    EXPECT_THAT(succeed("retick render old.rtk --ticks 30 --size 8x8 --out .").err, HasSubstr("fossil.age"));
    succeed("retick rebase old.rtk --out new.rtk && retick diff new.rtk a.rtk");
}

TEST_F(Replays, TheFixtureOfFormatOneOpens) {
    write_file(path("v1.rtk"), read_file("harness/replay/replay_corpus/format-1.rtk"));
    const Json info = json_of("retick info v1.rtk");
    EXPECT_EQ(info["format_version"].integer(), 1);
    EXPECT_EQ(info["keyframes"].to_string(), "[0,10,20,24]");
    EXPECT_EQ(info["inputs"].items().at(0)["command"]["radius"].number(), 2.5);
    EXPECT_EQ(info["notes"].items().at(0)["text"].text(), "the wall is open");
    EXPECT_EQ(json_of("retick inspect v1.rtk --tick 24")["hash"].text(), "df1ed1d79933e1fc");
    EXPECT_EQ(Replay(path("v1.rtk")).assets().size(), 1U);
}

TEST_F(Replays, HistoryNamesTheTickAndTheSystem) {
    const std::vector<Json> changes = json_of("retick inspect a.rtk --at 20,30,2 --history 3:9")["history"].items();
    EXPECT_THAT(
        changes.at(0).to_string(),
        HasSubstr(R"({"tick":5,"system":"commands","field":"terrain.material","at":[20,30,2],"before":1,"after":0})"));
    EXPECT_EQ(changes.back()["system"].text(), "water");
    EXPECT_EQ(changes.back()["tick"].integer(), 9);
    EXPECT_EQ(json_of("retick inspect a.rtk --tick 0 --at 1,1,1")["readings"]["water"].integer(), 1);
    // Twenty by forty columns, five voxels deep.
    EXPECT_THAT(succeed("retick inspect a.rtk --tick 0").out, ContainsRegex("water.volume +grid2 +800 +262144000\n"));
    expect_exit(2, "retick inspect a.rtk --tick 41");
    expect_exit(2, "retick inspect a.rtk --at 72,0,0");
    expect_exit(2, "retick inspect a.rtk --table nothing");
}

TEST_F(Replays, DiffNamesTheTickTheCellAndBothValues) {
    EXPECT_TRUE(json_of("retick diff a.rtk flood.toml")["tick"].is_null());
    const std::string cell = R"([{"field":"water.volume","at":[1,1],"column":"value","ours":327680,"theirs":327679}])";
    const Json planted = json_of("retick diff a.rtk flood.toml --fault 3:water:water.volume:1,1", 1);
    EXPECT_EQ(planted["tick"].integer(), 3);
    EXPECT_THAT(planted["fields"].texts(), ElementsAre("water.volume"));
    EXPECT_EQ(planted["cells"].to_string(), cell);

    // As a peer that stops at a desync: its last state is stored, and no simulation gives it.
    succeed("retick run flood.toml --ticks 3 --record peer.rtk --fault 3:water:water.volume:1,1");
    EXPECT_EQ(json_of("retick diff a.rtk peer.rtk", 1)["cells"].to_string(), cell);
    succeed(fmt::format("retick run flood.toml --keyframes 10 --record bad.rtk --fault 17:{}", lone_fault));
    const Json later = json_of("retick diff bad.rtk a.rtk", 1);
    EXPECT_EQ(later["tick"].integer(), 17);
    EXPECT_EQ(later["cells_tick"].integer(), 20);
    succeed("retick diff bad.rtk a.rtk --tick 16");
}

TEST_F(Replays, OpenVdbReadsAnExport) {
    write("box.toml", small_flood() + "[[build]]\ndo = 'fill'\nbox = [[40, 8, 0], [57, 17, 8]]\nmaterial = 'sand'\n" +
                          "[[build]]\ndo = 'pour'\nbox = [[0, 0, 0], [19, 39, 9]]\nlevel = 5.25\n");
    succeed("retick run box.toml --record box.rtk && retick export box.rtk --ticks 0:20:20 --out v/box.vdb");
    EXPECT_EQ(files("v"), "box_000000.vdb box_000020.vdb");
    const auto grid = [&](const std::string& name) {
        return succeed(fmt::format(
                           "vdb_print -l v/box_000000.vdb | tr -d , | awk '/^Name:/ {{ on = $2 == \"{}\" }} on'", name))
            .out;
    };
    // A wall of 2×40×10 and a block of 18×10×9; a pool of 20×40 that reaches into its sixth voxel.
    EXPECT_THAT(grid("terrain.material"),
                AllOf(ContainsRegex("active voxels: +2420\n"), HasSubstr("voxel size: 0.05")));
    EXPECT_THAT(grid("water"), AllOf(ContainsRegex("active voxels: +4800\n"), HasSubstr("Min value: 0.25")));
    EXPECT_THAT(grid("water.volume"), ContainsRegex("active voxels: +800\n"));
    expect_exit(3, "ulimit -f 1; retick export box.rtk --tick 0 --out cut.vdb");
    EXPECT_FALSE(has("cut.vdb"));
}

TEST_F(Replays, ExportedNetworksLoadAndAReplayEmbedsThem) {
    const std::string start =
        "ticks = 5\nsystems = ['bodies', 'learning']\nworld.size = [16, 16, 16]\n"
        "build = [{do = 'body', box = [[2, 2, 0], [9, 9, 4]], material = 'wood'}]\n[learning]\nsample_ticks = 1\n";
    write("first.toml", start);
    write("second.toml", start + "weights = 'first.json'\n");
    succeed("retick export first.toml --tick 5 --out first.json && retick run second.toml --record second.rtk");
    const std::string saved = read("first.json");
    EXPECT_EQ(Json::parse(saved)["networks"]["stress"].items().size(), 3U);
    succeed("rm first.json && retick verify second.rtk && retick export second.rtk --tick 0 --out again.json");
    EXPECT_EQ(read("again.json"), saved);

    write("flood.toml", small_flood());
    expect_exit(2, "retick export flood.toml --tick 0 --out none.json");
    EXPECT_FALSE(has("none.json"));
}

TEST_F(Replays, CheckTakesReplaysAndLeavesOneForEachFailure) {
    succeed("cp a.rtk flood.rtk && retick check . --update && retick check . --out failures");
    EXPECT_EQ(files("failures"), "report.html");
    const Json results =
        json_of(fmt::format("retick check . --out failures --fault 17:{}", lone_fault), 1)["scenarios"];
    for (const Json& result : results.items()) EXPECT_EQ(result["first_bad_tick"].integer(), 17);
    EXPECT_EQ(files("failures"), "a/a.rtk flood.rtk/flood.rtk.rtk flood/flood.rtk report.html");
    EXPECT_EQ(json_of("retick verify failures/flood/flood.rtk", 1)["first_bad_tick"].integer(), 17);
    succeed("retick check . --out failures");
    EXPECT_EQ(files("failures"), "report.html");

    write("wrong.toml", small_flood() + "[[expect]]\nprobe = 'ledger'\ntick = 30\nmin = 1\n");
    expect_exit(1, "retick run wrong.toml --record wrong.rtk");
    EXPECT_EQ(json_of("retick check wrong.rtk", 1)["scenarios"].items().at(0)["cause"].text(), "expectation");
}

}  // namespace
}  // namespace retick
