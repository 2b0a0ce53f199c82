#include "harness/desync/revision.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <map>

#include "harness/io/child.hpp"
#include "harness/io/descriptor.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "harness/io/self.hpp"
#include "sim/engine/data/text.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {
namespace {

/// A line of CMakeCache.txt: `NAME:TYPE=VALUE`.
struct CacheEntry {
    std::string type;
    std::string value;
};
using CMakeCache = std::map<std::string, CacheEntry>;

/// How to build a program from a checkout.
struct Recipe {
    /// Where its CMakeLists.txt is, from the top of the checkout.
    Path project = ".";
    /// The file that Ninja is asked for, from the build folder; or without a known folder, the name of a target.
    Path program;
    std::vector<std::string> settings;
    /// Changes when the installed Retick that it links does.
    std::string library_stamp;
};

/// The nearest folder from this one upwards that has such a file; empty if there is none.
Path folder_with(const Path& name, Path folder) {
    std::error_code absent;
    for (; folder.has_relative_path(); folder = folder.parent_path()) {
        if (std::filesystem::exists(folder / name, absent)) return folder;
    }
    return {};
}

CMakeCache read_cmake_cache(const Path& build_folder) {
    CMakeCache cache;
    const std::string text = read_text(build_folder / "CMakeCache.txt");
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t colon = line.find(':');
        const std::size_t equals = line.find('=', colon);
        if (line.starts_with('#') || line.starts_with("//") || equals == std::string_view::npos) continue;
        cache[std::string(line.substr(0, colon))] = {std::string(line.substr(colon + 1, equals - colon - 1)),
                                                     std::string(line.substr(equals + 1))};
    }
    return cache;
}

/// `config_folder` is PREFIX/lib/cmake/retick.
std::string stamp_of_libraries(const Path& config_folder) {
    std::string stamp;
    for (const char* name : {"libretick_sim.a", "libretick_render.a", "libretick_harness.a"}) {
        std::error_code absent;
        const auto time = std::filesystem::last_write_time(config_folder / "../.." / name, absent);
        if (!absent) stamp += std::to_string(time.time_since_epoch().count());
    }
    return stamp;
}

Recipe recipe_of_this_program(const Commit& commit) {
    const Path program = own_executable();
    Recipe recipe{.program = program.filename(), .settings = {"-DCMAKE_BUILD_TYPE=Release"}};
    if (recipe.program == "retick") {
        recipe.settings.insert(recipe.settings.end(), {"-DRETICK_TESTS=OFF", "-DRETICK_BENCHMARKS=OFF"});
        return recipe;
    }
    const Path build_folder = folder_with("CMakeCache.txt", program.parent_path());
    CMakeCache cache = build_folder.empty() ? CMakeCache() : read_cmake_cache(build_folder);
    const Path home = cache["CMAKE_HOME_DIRECTORY"].value;
    for (const Path& folder : {home, folder_with("CMakeLists.txt", std::filesystem::current_path())}) {
        if (folder.empty() || commit.within(folder).empty()) continue;
        recipe.project = commit.within(folder);
        break;
    }
    if (home.empty()) return recipe;

    if (!commit.within(home).empty()) recipe.program = program.lexically_relative(build_folder);
    recipe.settings.clear();
    for (const auto& [name, entry] : cache) {
        const bool is_of_that_folder = entry.type == "INTERNAL" || entry.type == "STATIC" ||
                                       name == "CMAKE_MAKE_PROGRAM" ||
                                       entry.value.starts_with(build_folder.string() + "/");
        if (!is_of_that_folder) recipe.settings.push_back(fmt::format("-D{}:{}={}", name, entry.type, entry.value));
    }
    recipe.library_stamp = stamp_of_libraries(cache["retick_DIR"].value);
    return recipe;
}

/// A setting that names a file of the checkout is made to name the commit's, if it has one.
std::string aimed_at_commit(const std::string& setting, const Commit& commit, const Path& source) {
    const std::size_t value = setting.find('=') + 1;
    const Path path = setting.substr(value);
    const Path within = path.is_absolute() ? commit.within(path) : Path();
    std::error_code absent;
    if (within.empty() || !std::filesystem::exists(source / within, absent)) return setting;
    return setting.substr(0, value) + (source / within).string();
}

bool cmake_succeeds(std::vector<std::string> words, Launch::Output output) {
    words.insert(words.begin(), "cmake");
    const ChildResult result = run_child({.words = std::move(words), .output = output});
    if (result.exit_status == exit_not_found) throw EnvironmentError("--with-rev needs cmake and ninja; install them");
    return result.succeeded();
}

/// Removes what only another build would need. Returns the program of that name, or an empty path.
Path tidy_and_find(const Path& build_folder, const Path& program) {
    std::vector<Path> spent;
    Path found;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(build_folder)) {
        if (!entry.is_regular_file()) continue;
        const Path& path = entry.path();
        if (path.extension() == ".o" || path.extension() == ".a") spent.push_back(path);
        if (path.filename() == program.filename() && (found.empty() || path == build_folder / program)) found = path;
    }
    for (const Path& path : spent) std::filesystem::remove(path);
    return found;
}

}  // namespace

Path build_revision(const Commit& commit) {
    const Recipe recipe = recipe_of_this_program(commit);
    const std::string identity = fmt::format("{}\n{}\n{}\n{}", recipe.project.string(), recipe.program.string(),
                                             join(recipe.settings, "\n"), recipe.library_stamp);
    const Path kept = commit.git_folder() / "retick-builds" /
                      fmt::format("{}-{}", commit.id(), hex(digest_bytes(std::as_bytes(std::span(identity)))));
    make_folder(kept);
    const Descriptor lock(open(kept.c_str(), O_RDONLY | O_CLOEXEC));
    flock(lock.get(), LOCK_EX);
    // Made last, so a build that was interrupted is begun again.
    const Path link = kept / "program";
    if (std::filesystem::exists(link)) return std::filesystem::canonical(link);

    // The sources stay, as the lines that a hunt names are in them. The build folder is named as in a checkout, so
    // that ccache has seen most of the commands.
    const Path source = kept / "source";
    const Path build_folder = source / "build";
    std::filesystem::remove_all(source);
    std::filesystem::remove(link);
    commit.write_to(source);
    std::vector<std::string> configure{
        "-S", (source / recipe.project).string(), "-B", build_folder.string(), "-GNinja", "--no-warn-unused-cli"};
    for (const std::string& setting : recipe.settings) configure.push_back(aimed_at_commit(setting, commit, source));
    const bool built = cmake_succeeds(configure, Launch::Output::discarded) &&
                       cmake_succeeds({"--build", build_folder.string(), "--target", recipe.program.string()},
                                      Launch::Output::our_errors);
    const Path program = built ? tidy_and_find(build_folder, recipe.program) : Path();
    if (program.empty()) {
        std::filesystem::remove_all(source);
        throw EnvironmentError(fmt::format("the revision {} does not build {}; try one next to it", commit.revision(),
                                           recipe.program.string()));
    }
    std::filesystem::create_symlink(program.lexically_relative(kept), link);
    return program;
}

}  // namespace retick
