#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/run/session.hpp"
#include "harness/testing/scaling.hpp"
#include "harness/testing/workspace.hpp"

namespace retick {
namespace {

using testing::HasSubstr;

// ASan reserves terabytes of addresses, so it cannot start under a cap.
#ifdef __SANITIZE_ADDRESS__
constexpr bool can_cap_memory = false;
#elif defined(__has_feature)
constexpr bool can_cap_memory = !__has_feature(address_sanitizer);
#else
constexpr bool can_cap_memory = true;
#endif

class Limits : public testing::Test, public Workspace {
protected:
    Limits() { write("flood.toml", small_flood()); }

    /// The program and its libraries take about 130 MiB of the cap.
    ProgramRun capped(const std::string& line, int cap_mib = 256) const {
        return shell(can_cap_memory ? fmt::format("ulimit -v {}; {}", cap_mib * 1024, line) : line);
    }

    void expect_refused(const std::string& line, const std::string& cause, int cap_mib = 256) const {
        const ProgramRun run = capped(line + " --threads 1", cap_mib);
        EXPECT_EQ(run.exit_code, 2) << line << "\n" << run.all();
        EXPECT_THAT(run.all(), HasSubstr(cause)) << line;
    }

    static std::string repeated(std::string_view text, std::int64_t times) {
        std::string all;
        for (std::int64_t count = 0; count < times; ++count) all += text;
        return all;
    }

    /// Its inputs are not commands, which nothing that counts them looks at.
    void write_replay(const std::string& name, const std::vector<std::int64_t>& inputs_by_tick) const {
        const Source source = Source::open(path("flood.toml"), built_in_systems());
        Session session(source, {.run = {.threads = 1}});
        Recorder& recorder = session.record(path(name));
        const TickDigest digest = TickDigest::of(session.advance());
        for (const std::int64_t count : inputs_by_tick) {
            recorder.begin_tick(std::vector<Input>(count, {.tick = recorder.tick() + 1}));
            recorder.copy_tick(digest);
        }
        recorder.finish();
    }
};

TEST_F(Limits, OfTheWorldAndTheTicks) {
    const std::string run = "retick run flood.toml --ticks 0 --set ";
    expect_refused(run + "world.size=[4097,40,16]", "1 to 4096");
    expect_refused(run + "world.size=[72,40,1025]", "1024 voxels high");
    expect_refused(run + "world.size=[4096,4096,257]", "4294967296 in all");
    expect_refused(run + "ticks=1000000001", "0 to 1000000000");
    expect_refused("retick run flood.toml --ticks 1000000001", "0 to 1000000000");
    for (const char* inside : {"world.size=[4096,40,1024]", "ticks=1000000000"})
        EXPECT_EQ(capped(run + inside + " --threads 1").exit_code, 0) << inside;

    write("long.toml", "ticks = 1000000000\nsystems = []\nworld.size = [8, 8, 8]\n");
    expect_refused("retick check long.toml --update", "golden would be over the limit of 256 MiB");
}

TEST_F(Limits, OfAScenariosInputsAndValues) {
    write("a.toml", repeated("[[input]]\ntick = 1\n", inputs_max) + "[[ 'input' ]]\n");
    expect_refused("retick run a.toml", "a.toml:2000001: this file is over the limit of 1000000 [[input]] tables");
    write("a.toml", "input = [\n" + repeated("{tick = 1, at = [1, 2]},\n", inputs_max) + "# and one more\n{}]");
    expect_refused("retick run a.toml", "a.toml:1000003: this list is over the limit of 1000000 items");
    write("a.toml", "a = [" + repeated("[" + repeated("0,", inputs_max) + "],\n", 20) + "]");
    expect_refused("retick run a.toml", "a.toml:20: this file is over the limit of 20000000 values");
}

TEST_F(Limits, OfAReplaysInputs) {
    write_replay("crowded.rtk", {inputs_max + 1});
    expect_refused("retick verify crowded.rtk", "1000001 inputs, over the limit of 1000000");

    std::vector<std::int64_t> counts(100, inputs_max / 100);
    counts.push_back(1);
    write_replay("long.rtk", counts);
    expect_refused("retick extract long.rtk --out a.toml", "by tick 101 this replay has over 1000000 inputs");
    // What goes through the inputs a tick at a time has no such limit.
    EXPECT_THAT(capped("retick info long.rtk").out, HasSubstr("inputs     1000001\n"));
    EXPECT_EQ(capped("retick trim long.rtk --ticks 0:9 --out part.rtk --threads 1").exit_code, 0);
}

TEST_F(Limits, OfNesting) {
    const auto nested = [&](int depth) {
        write("a.toml", "seed = " + repeated("[", depth) + repeated("]", depth) + "\n" + small_flood());
    };
    nested(32);
    expect_refused("retick run a.toml", "expected a whole number");
    for (const int depth : {33, 1'000'000}) {
        nested(depth);
        expect_refused("retick run a.toml", "a.toml:1: nested over 32 levels");
    }
}

TEST_F(Limits, OfEachKindOfFile) {
    struct Kind {
        std::string file;
        std::string line;
        std::string limit_mib;
    };
    write("data.toml", "data = 'data/a.toml'\n" + small_flood());
    std::vector<Kind> kinds{{"a.toml", "retick run a.toml", "256"},
                            {"data/a.toml", "retick run data.toml", "256"},
                            {"golden/flood/hashes.txt", "retick check flood.toml", "256"}};
    for (const std::string model : {"a.vox", "a.vdb", "a.glb"}) {
        write(model + ".toml", small_flood() + "[[build]]\ndo = 'import'\nat = [0, 0, 0]\nfile = '" + model + "'\n");
        kinds.push_back({model, "retick run " + model + ".toml", "1024"});
    }
    kinds.push_back({"a.rtk", "retick verify a.rtk", ""});
    for (const Kind& kind : kinds) {
        write(kind.file, "");
        const bool has_limit = !kind.limit_mib.empty();
        std::filesystem::resize_file(path(kind.file), ((has_limit ? std::stoull(kind.limit_mib) : 10'000) << 20) + 1);
        expect_refused(kind.line, has_limit ? "over the limit of " + kind.limit_mib + " MiB" : "not a replay");
        expect_refused(fmt::format("ln -sf /dev/zero {} && {}", kind.file, kind.line), "this is a device");
        expect_refused(fmt::format("rm {0} && mkdir {0} && {1}", kind.file, kind.line), "this is a folder");
    }
    // An endless pipe shows its size only by being read.
    expect_refused("yes | retick run /dev/stdin", "over the limit of 256 MiB", 640);
    EXPECT_EQ(capped("cat flood.toml | retick run /dev/stdin --threads 1").exit_code, 0);
}

TEST_F(Limits, RunningOutOfMemoryIsAnErrorAndLosesNothing) {
    if (!can_cap_memory) GTEST_SKIP() << "ASan cannot run under a cap";
    write("land.toml", "ticks = 3\nsystems = []\nworld.size = [4096, 4096, 64]\n[[input]]\ntick = 2\ndo = 'terrain'\n");
    write("a.rtk", "old");
    write("hashes.txt", "old");
    const ProgramRun run = capped("retick run land.toml --threads 1 --record a.rtk --hashes hashes.txt", 176);
    ASSERT_EQ(run.exit_code, 3) << run.all();
    EXPECT_THAT(run.err, HasSubstr("out of memory"));
    EXPECT_EQ(read("a.rtk") + read("hashes.txt"), "oldold");
    EXPECT_EQ(shell("retick info a.rtk.incomplete --json").json()["ticks"].integer(), 1);
}

TEST_F(Limits, AThreadThatCannotStartIsAnErrorAndNoCrash) {
    if (!can_cap_memory) GTEST_SKIP() << "ASan cannot run under a cap";
    write("wide.toml", scaled_scenario({.ticks = 600, .plots = 16}));
    for (const std::string command : {"run wide.toml --hashes hashes.txt", "check wide.toml"}) {
        const ProgramRun run = capped("retick --json --threads 256 " + command);
        EXPECT_EQ(run.exit_code, 3) << run.all();
        EXPECT_FALSE(run.json()["error"].is_null());
    }
    EXPECT_EQ(files(), "flood.toml wide.toml");
}

}  // namespace
}  // namespace retick
