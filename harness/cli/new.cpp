#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "sim/engine/data/embedded.hpp"

namespace retick {

/// The files of harness/cli/starter.
std::span<const EmbeddedFile> starter_files();

namespace {

namespace fs = std::filesystem;

Path place_of(const EmbeddedFile& file, const Path& folder) {
    return file.name.ends_with(".toml") ? folder / "scenarios" / file.name : folder / file.name;
}

std::string program_from_anywhere() {
    return program_word().find('/') == std::string::npos ? program_word() : own_command();
}

/// The script runs the program that wrote it, as another would not know its systems.
std::string content_of(const EmbeddedFile& file) {
    std::string text(file.bytes.begin(), file.bytes.end());
    constexpr std::string_view setting = "program=retick";
    if (const std::size_t at = text.find(setting); at != std::string::npos)
        text.replace(at, setting.size(), "program=" + program_from_anywhere());
    return text;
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
        write_file(path, content_of(file), Link::replace);
        if (path.extension() == ".sh")
            fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add);
        invocation.console.say(written.emplace_back(path.string()));
    }
    invocation.console.say(fmt::format(
        "\nNext, make the goldens, look at their frames, and check them:\n  cd {} && {} check --update && ./ci.sh",
        shell_word((folder.string().starts_with('-') ? "." / folder : folder).string()), program_from_anywhere()));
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
