#include "harness/desync/revision.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "harness/io/quoting.hpp"

namespace retick {
namespace {

/// It builds in a folder named as in a checkout, so that ccache has seen most of the commands.
constexpr std::string_view build_script = R"(
mkdir -p "$kept" "$work" &&
git -C "$repository" archive "$commit" | tar -x -m -C "$work" &&
cmake -S "$work" -B "$work/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DRETICK_TESTS=OFF -DRETICK_BENCHMARKS=OFF \
    --no-warn-unused-cli >/dev/null &&
cmake --build "$work/build" --target retick &&
cp "$work/build/retick" "$kept/retick.$$" && mv "$kept/retick.$$" "$kept/retick")";

bool succeeds(const std::string& script) {
    return std::system(script.c_str()) == 0;  // NOLINT(bugprone-command-processor): every word in it is quoted
}

/// The first line that git prints, or nothing if it fails.
std::string ask_git(const std::string& arguments, const TemporaryFolder& folder) {
    const Path answer = folder / "answer";
    if (!succeeds(fmt::format("git {} >{} 2>/dev/null", arguments, shell_word(answer.string())))) return {};
    const std::string text = read_text(answer);
    return text.substr(0, text.find('\n'));
}

}  // namespace

Path build_revision(const std::string& revision) {
    const TemporaryFolder folder;
    if (ask_git("--version", folder).empty()) throw EnvironmentError("--with-rev needs git; install it");
    const std::string repository = ask_git("rev-parse --path-format=absolute --git-common-dir", folder);
    if (repository.empty()) throw InputError("--with-rev needs a git repository; run it inside a checkout of Retick");
    const std::string commit =
        ask_git("rev-parse --verify --end-of-options " + shell_word(revision + "^{commit}"), folder);
    if (commit.empty()) {
        throw InputError(fmt::format("--with-rev: git knows no commit \"{}\"; `git log` lists them", revision));
    }

    const Path kept = Path(repository) / "retick-builds" / commit;
    if (std::filesystem::exists(kept / "retick")) return kept / "retick";
    const std::string script =
        fmt::format("repository={} commit={} kept={} work={}\nexec >&2 </dev/null{}", shell_word(repository), commit,
                    shell_word(kept.string()), shell_word((folder / "source").string()), build_script);
    if (!succeeds(script)) {
        throw EnvironmentError(fmt::format("the revision {} does not build; try one next to it", revision));
    }
    return kept / "retick";
}

}  // namespace retick
