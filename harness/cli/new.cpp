#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/data/embedded.hpp"

namespace retick {

/// The files of harness/cli/starter.
std::span<const EmbeddedFile> starter_files();

namespace {

namespace fs = std::filesystem;

Path place_of(const EmbeddedFile& file, const Path& folder) {
    return file.name.ends_with(".toml") ? folder / "scenarios" / file.name : folder / file.name;
}

Outcome start_folder(const Invocation& invocation) {
    const Path folder = *invocation.arguments.text("DIR");
    if (fs::exists(folder) && !fs::is_directory(folder))
        throw InputError("this is a file; name a folder", Origin(folder.string()));
    for (const EmbeddedFile& file : starter_files()) {
        const Path path = place_of(file, folder);
        if (fs::exists(fs::symlink_status(path)))
            throw InputError("this file is in the way; choose another folder", Origin(path.string()));
    }
    std::vector<std::string> written;
    for (const EmbeddedFile& file : starter_files()) {
        const Path path = place_of(file, folder);
        write_file(path, std::as_bytes(file.bytes));
        if (path.extension() == ".sh")
            fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add);
        invocation.console.say(written.emplace_back(path.string()));
    }
    invocation.console.say(fmt::format(
        "\nNext, make the goldens, look at their frames, and check them:\n  cd {} && retick check --update && ./ci.sh",
        shell_word(folder.string())));
    return {Json::object({{"files", written}})};
}

}  // namespace

CliCommand new_command() {
    return {
        .name = "new",
        .about = "Start a folder with a scenario and a script for CI",
        .options = {{"DIR", "", "The folder, which may exist", CliOption::Count::required}},
        .examples = "  retick new world-tests",
        .run = start_folder,
    };
}

}  // namespace retick
