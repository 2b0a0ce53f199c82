#include <fmt/core.h>

#include <csignal>

#include "harness/replay/replay.hpp"
#include "harness/testing/command_test.hpp"

// No command destroys a user's file, or passes one on unasked.

namespace retick {
namespace {

using testing::HasSubstr;

class LostFile : public CommandTest {
protected:
    LostFile() { succeed("retick run flood.toml --record a.rtk --keyframes 10"); }

    /// Starts a run that would take hours, and goes on with `then` once it has its replay. `$!` is that run.
    static std::string during_a_long_run(const std::string& outputs, const std::string& then) {
        return fmt::format(
            "retick run flood.toml --ticks 1000000000 --threads 1 --record long.rtk {} & "
            "for _ in $(seq 3000); do [ -s long.rtk ] && break; sleep 0.01; done; {}",
            outputs, then);
    }

    void write_model(const Path& name, std::string_view corpus_file) const {
        write_file(path(name), read_file(Path("harness/import/vox_corpus") / corpus_file));
    }
    std::size_t models_in(const Path& replay) const { return Replay(path(replay)).assets().size(); }
};

TEST_F(LostFile, NoOutputReplacesAnInputByAnySpelling) {
    write("data/own.toml", "[materials.stone]\ncolour = '#111111'\n");
    write("b.toml", "data = ['data/own.toml']\n" + small_flood());
    succeed(
        "ln -s b.toml soft.toml && ln b.toml hard.toml && ln -s . here && ln -s a.rtk soft.rtk && ln -s a.rtk r.toml");
    const std::string before = succeed("cat b.toml data/own.toml a.rtk | cksum").out;
    const auto refuse = [&](const std::string& words) {
        EXPECT_THAT(expect_exit(2, "retick " + words).all(), HasSubstr("would replace")) << words;
    };
    for (const char* spelling : {"b.toml", "data/../b.toml", "soft.toml", "hard.toml", "here/b.toml", "$PWD/b.toml",
                                 "new/../b.toml", "data/own.toml"}) {
        refuse(fmt::format("run b.toml --hashes {}", spelling));
    }
    for (const char* words :
         {"run b.toml --record", "run b.toml --probes", "bench b.toml --trace", "check b.toml --junit",
          "shrink b.toml --while false --out", "check b.toml --out o --junit"}) {
        refuse(fmt::format("{} soft.toml", words));
    }
    for (const char* words :
         {"run a.rtk --record soft.rtk", "trim a.rtk --ticks 0:9 --out soft.rtk", "rebase a.rtk --out here/a.rtk",
          "extract a.rtk --out r.toml", "run b.toml --hashes x --probes ./x"}) {
        refuse(words);
    }
    EXPECT_EQ(succeed("cat b.toml data/own.toml a.rtk | cksum").out, before);
}

TEST_F(LostFile, NoFolderGetsTheNameOfAFileThatWasAskedFor) {
    for (const char* words : {"check flood.toml --out report.html", "fuzz flood.toml --out found.rtk",
                              "synctest flood.toml --out x.png", "verify a.rtk --shard 1/2 --out result.json"}) {
        EXPECT_THAT(expect_exit(2, fmt::format("retick {}", words)).err, HasSubstr("give --out a folder")) << words;
    }
    EXPECT_EQ(files(), "a.rtk flood.toml");
}

TEST_F(LostFile, NotesGivenAtOnceAreAllKept) {
    succeed("for n in 1 2 3 4 5 6 7 8; do retick note a.rtk note$n || echo $n >>refused & done; wait");
    EXPECT_FALSE(has("refused"));
    EXPECT_EQ(json_of("retick info a.rtk")["notes"].items().size(), 8U);
}

TEST_F(LostFile, ASecondRecordingToOnePathIsRefused) {
    const ProgramRun run = expect_exit(2, during_a_long_run("", "retick run flood.toml --record ./long.rtk"));
    EXPECT_THAT(run.err, HasSubstr("still being recorded"));
}

TEST_F(LostFile, AClosedStandardStreamIsNeverOneOfOurFiles) {
    write("warns.toml", small_flood() + "[[input]]\ntick = 2\ndo = 'dig'\nat = [60, 30, 12]\nradius = 1\n");
    EXPECT_THAT(succeed("retick run warns.toml --hashes open --record open.rtk").err, HasSubstr("warning"));
    for (const char* closed : {"2>&-", ">&- 2>&-", "<&- >&- 2>&-"}) {
        succeed(fmt::format("retick run warns.toml --hashes shut --record shut.rtk {}", closed));
        succeed("cmp open shut && cmp open.rtk shut.rtk");
    }
}

TEST_F(LostFile, ALinkIsReplacedAtAPathThatWeChoseAndFollowedAtTheUsers) {
    write("mine", "mine");
    succeed("ln -s mine x_000002.vdb && retick export a.rtk --ticks 2:2 --out x.vdb && test ! -L x_000002.vdb");
    succeed("retick trim a.rtk --ticks 10:20 --out t.rtk && retick extract t.rtk --out e.toml");
    succeed(
        "start=$(echo data/*.rtk) && ln -sf ../mine $start && retick extract t.rtk --out e.toml && test ! -L $start");
    EXPECT_EQ(read("mine"), "mine");

    succeed("ln -s mine link && retick run flood.toml --hashes link && test -L link");
    EXPECT_THAT(read("mine"), testing::StartsWith("0 "));
    succeed("ln -s a.rtk soft.rtk && retick note soft.rtk hello && test -L soft.rtk");
    EXPECT_THAT(succeed("retick info a.rtk").out, HasSubstr("hello"));
}

TEST_F(LostFile, AFileKeepsItsMode) {
    succeed("touch h e.toml && chmod 600 h a.rtk && chmod 640 e.toml");
    succeed(
        "retick run flood.toml --hashes h --record a.rtk && retick note a.rtk x && retick extract a.rtk --out e.toml");
    EXPECT_EQ(succeed("stat -c %a h a.rtk e.toml").out, "600\n600\n640\n");
}

TEST_F(LostFile, NoDraftOutlivesTheNextRunToItsPath) {
    expect_exit(128 + SIGTERM, during_a_long_run("--hashes out/h", "kill $!; wait $!"));
    EXPECT_EQ(files("out"), "");
    succeed("rm long.rtk");
    expect_exit(128 + SIGKILL, during_a_long_run("--hashes out/h", "kill -9 $!; wait $!"));
    EXPECT_THAT(files("out"), HasSubstr(".part"));
    succeed("retick run flood.toml --hashes out/h");
    EXPECT_EQ(files("out"), "h");
}

TEST_F(LostFile, EmbeddingAFileFromOutsideTheScenariosFolderIsTold) {
    write_model("private.vox", "scene.vox");
    write_model("in/data/own.vox", "scene.vox");
    succeed("ln -s ../private.vox in/link.vox");
    const auto warnings_for = [&](const std::string& file, const std::string& options) {
        write("in/a.toml", small_flood() + "[[build]]\ndo = 'import'\nat = [30, 5, 0]\nfile = '" + file + "'\n");
        return succeed("retick run in/a.toml --ticks 0 " + options).err;
    };
    EXPECT_THAT(warnings_for("../private.vox", "--record b.rtk"), HasSubstr("private.vox, which is outside"));
    EXPECT_THAT(warnings_for("link.vox", "--record b.rtk"), HasSubstr("link.vox, which is outside"));
    EXPECT_THAT(warnings_for("../in/data/own.vox", "--record b.rtk"), testing::Not(HasSubstr("outside")));
    EXPECT_THAT(warnings_for("../private.vox", ""), testing::Not(HasSubstr("outside")));
    for (const char* command :
         {"bisect --with retick", "synctest --mode threads", "fuzz --runs 1", "host --peers 1 --listen 127.0.0.1"})
        EXPECT_THAT(succeed(fmt::format("retick {} in/a.toml --ticks 2", command)).err, HasSubstr("which is outside"))
            << command;
}

TEST_F(LostFile, AReplayHoldsOnlyTheModelsThatItsTicksUse) {
    write_model("first.vox", "scene.vox");
    write_model("second.voxels", "hook.voxels");
    write("m.toml", small_flood() + "[[build]]\ndo = 'import'\nfile = 'first.vox'\nat = [30, 5, 0]\n" +
                        "[[input]]\ntick = 25\ndo = 'import'\nfile = 'second.voxels'\nat = [40, 20, 0]\n");
    succeed("retick run m.toml --record m.rtk --keyframes 10");
    EXPECT_EQ(models_in("m.rtk"), 2U);
    write("started.toml", "start = {replay = 'm.rtk', tick = 30}\nticks = 32\n");
    const std::vector<std::pair<std::string, std::size_t>> parts{
        {"trim m.rtk --ticks 0:24 --out", 1},  {"trim m.rtk --ticks 10:24 --out", 0},
        {"trim m.rtk --ticks 24:25 --out", 1}, {"trim m.rtk --ticks 25:40 --out", 0},
        {"run m.toml --ticks 24 --record", 1}, {"run m.rtk --from 30 --record", 0},
        {"run started.toml --record", 0}};
    for (const auto& [words, models] : parts) {
        succeed(fmt::format("retick {} part.rtk && retick verify part.rtk", words));
        EXPECT_EQ(models_in("part.rtk"), models) << words;
    }
}

}  // namespace
}  // namespace retick
