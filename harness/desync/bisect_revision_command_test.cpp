#include "harness/desync/testing/desync_test.hpp"
#include "harness/io/quoting.hpp"

namespace retick::desync_test {
namespace {

using testing::HasSubstr;
using testing::Not;
using BisectRevision = Desyncs;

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

TEST_F(BisectRevision, BuildsARevisionOnceAndLeavesTheCheckoutAlone) {
    ASSERT_EQ(shell(stand_in_history).exit_code, 0);
    const std::string line = "cd repo && retick bisect ../flood.toml --no-frames --out ../out --with-rev ";
    EXPECT_EQ(expect_exit(1, line + "HEAD~1")["tick"].integer(), 9);
    EXPECT_THAT(shell(line + "culprit").err, Not(HasSubstr("[1/1]")));
    EXPECT_THAT(error_of(3, line + "unbuildable"), HasSubstr("does not build"));
    EXPECT_THAT(error_of(2, line + "'no such; thing'"), HasSubstr("git knows no commit"));
    EXPECT_EQ(shell("git -C repo status --porcelain").out, "");
}

TEST_F(BisectRevision, GivesARevisionItsOwnDataFiles) {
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

TEST_F(BisectRevision, TheToolForGitFindsTheCommitAndSkipsOneThatDoesNotBuild) {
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

TEST_F(BisectRevision, BuildsARevisionOfAUsersProgramAsItsOwnFolderWasConfigured) {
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

TEST_F(BisectRevision, TheToolForGitBuildsAUsersProgramAndHoldsItToTheGoodGoldens) {
    write("tuned.toml", yard("'dialled'"));
    ASSERT_EQ(shell(stand_in_project).exit_code, 0);
    const ProgramRun run = shell(fmt::format(
        "cd repo && git bisect start later sound && git bisect run {} --project game -DSCRIPT=\"$PWD/game/script\" "
        "../tuned.toml",
        shell_word(std::filesystem::absolute("tools/git-bisect-step").string())));
    EXPECT_EQ(shell("git -C repo describe --tags bisect/bad").out, "culprit\n") << run.all();
}

}  // namespace
}  // namespace retick::desync_test
