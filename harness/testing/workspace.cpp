#include "harness/testing/workspace.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

std::string contents(const Path& path) {
    const Bytes bytes = read_file(path);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

ProgramRun Workspace::shell(std::string_view line) const {
    make_folder(path({}));
    const std::string programs = fs::read_symlink("/proc/self/exe").parent_path().string();
    const std::string script =
        fmt::format("cd {} && ulimit -c 0 && PATH={}:$PATH && {{ {}\n}} >../out 2>../err </dev/null",
                    shell_word(path({}).string()), shell_word(programs), line);
    const int status = std::system(script.c_str());  // NOLINT(bugprone-command-processor): a user's shell is the point
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), contents(folder_ / "out"),
            contents(folder_ / "err")};
}

std::string Workspace::read(const Path& name) const {
    return contents(path(name));
}

std::string Workspace::files(const Path& folder) const {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path(folder))) {
        if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path(folder)).string());
    }
    std::ranges::sort(names);
    return join(names, " ");
}

std::string small_flood() {
    return R"(ticks = 40
systems = ["water"]
[world]
size = [72, 40, 16]
[[build]]
do = "fill"
box = [[20, 0, 0], [21, 39, 9]]
material = "stone"
[[build]]
do = "pour"
box = [[0, 0, 0], [19, 39, 4]]
[[input]]
tick = 5
do = "dig"
at = [20, 30, 2]
radius = 5
[[probe]]
name = "volume"
of = "water.volume"
[[probe]]
name = "ledger"
of = "ledger.error"
)";
}

}  // namespace retick
