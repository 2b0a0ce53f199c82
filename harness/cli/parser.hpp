#pragma once

#include <span>
#include <string>

#include "harness/cli/command.hpp"

namespace retick {

struct ParsedLine {
    /// Null when only the help or the version was asked for, which is then in `text`.
    const CliCommand* command = nullptr;
    Arguments arguments;
    std::string text;
};

/// `words` are without the program's name. `common` options may stand before or after the command. Throws InputError.
ParsedLine parse_command_line(std::span<const std::string> words, std::span<const CliCommand> commands,
                              std::span<const CliOption> common);

}  // namespace retick
