#include "harness/testing/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "harness/io/child.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

std::string contents(const Path& path) {
    const Bytes bytes = read_file(path);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

std::string ProgramRun::detail(std::string_view label) const {
    const std::string text = all();
    const std::string opening = fmt::format("\n     {:7} ", label);
    const std::size_t found = text.find(opening);
    if (found == std::string::npos) return {};
    const std::size_t begin = found + opening.size();
    return text.substr(begin, text.find('\n', begin) - begin);
}

ProgramRun Workspace::shell(std::string_view line) const {
    make_folder(path({}));
    const std::string programs = Path(own_executable()).parent_path().string();
    Launch launch = Launch::shell(fmt::format("ulimit -c 0 && PATH={}:$PATH && {{ {}\n}}", shell_word(programs), line));
    launch.folder = path({}).string();
    launch.errors = Launch::Output::captured;
    ChildResult result = run_child(launch);
    return {result.shell_status(), std::move(result.output), std::move(result.errors)};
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
