#include <fmt/core.h>

#include <cerrno>

#include <array>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/data/checker.hpp"

namespace retick {
namespace {

std::string option_words(std::span<const CliOption> options) {
    std::string words;
    for (const CliOption& option : options) {
        if (option.name.starts_with('-')) words += fmt::format(" {}", option.name);
    }
    return words;
}

/// Shells know a program by the name of its file.
std::string completed_name() {
    return shell_word(program_invocation_short_name);
}

/// Where it offers nothing, the shell completes file names.
std::string bash_script(std::span<const CliCommand> commands) {
    std::string names;
    std::string cases;
    for (const CliCommand& command : commands) {
        names += fmt::format(" {}", command.name);
        cases +=
            fmt::format("            {}) words='{} --help'; break ;;\n", command.name, option_words(command.options));
    }
    return fmt::format(R"(_retick() {{
    local word words='' current=${{COMP_WORDS[COMP_CWORD]}}
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case $word in
{}        esac
    done
    if [[ $current == -* ]]; then
        COMPREPLY=($(compgen -W "${{words:---help --version}}{}" -- "$current"))
    elif [[ -z $words ]]; then
        COMPREPLY=($(compgen -W '{}' -- "$current"))
    fi
}}
complete -o default -F _retick {})",
                       cases, option_words(common_options), names, completed_name());
}

/// As `name:about`, which zsh's `_describe` takes.
std::string zsh_options(std::span<const CliOption> options) {
    std::string words;
    for (const CliOption& option : options) {
        if (option.name.starts_with('-')) words += " " + shell_word(fmt::format("{}:{}", option.name, option.about));
    }
    return words;
}

std::string zsh_script(std::span<const CliCommand> commands) {
    std::string names;
    std::string cases;
    for (const CliCommand& command : commands) {
        names += fmt::format("\n        {}", shell_word(fmt::format("{}:{}", command.name, command.about)));
        cases += fmt::format("            {}) own=(--help{}); break ;;\n", command.name, zsh_options(command.options));
    }
    return fmt::format(R"(_retick() {{
    local word
    local -a own common=({}) names=({})
    for word in ${{words[2,CURRENT-1]}}; do
        case $word in
{}        esac
    done
    if [[ $PREFIX == -* ]]; then
        (($#own)) || own=(--help --version)
        own+=($common)
        _describe option own
    elif (($#own)); then
        _files
    else
        _describe command names
    fi
}}
(($+functions[compdef])) || {{ autoload -Uz compinit && compinit }}
compdef _retick {})",
                       zsh_options(common_options), names, cases, completed_name());
}

std::string fish_options(std::string_view condition, std::span<const CliOption> options) {
    std::string lines;
    for (const CliOption& option : options) {
        if (!option.name.starts_with("--")) continue;
        lines += fmt::format("complete -c {}{} -l {}{} -d {}\n", completed_name(), condition, option.name.substr(2),
                             option.value.empty() ? "" : " -r", shell_word(option.about));
    }
    return lines;
}

/// Fish's own tests for a subcommand would take an option's value for one, or a file that is named like one.
std::string fish_script(std::span<const CliCommand> commands) {
    std::string names;
    std::string lines = fish_options("", common_options);
    for (const CliCommand& command : commands) {
        names += fmt::format(" {}", command.name);
        lines += fmt::format("complete -c {} -f -n \"__retick_command_is ''\" -a {} -d {}\n", completed_name(),
                             command.name, shell_word(command.about));
        lines += fish_options(fmt::format(" -n '__retick_command_is {}'", command.name), command.options);
    }
    return fmt::format(R"(function __retick_command_is --argument-names name
    for word in (commandline -opc)[2..]
        contains -- $word{0}; or continue
        test $word = "$name"
        return
    end
    test -z "$name"
end
complete -c {1} -l help
complete -c {1} -n "__retick_command_is ''" -l version
{2})",
                       names, completed_name(), lines);
}

Outcome completion(const Invocation& invocation) {
    const std::array<std::string, 3> shells{"bash", "zsh", "fish"};
    const std::string shell = choose(*invocation.arguments.text("SHELL"), shells, "shell");
    std::vector<CliCommand> commands = all_commands();
    std::erase_if(commands, [](const CliCommand& command) { return command.hidden; });
    const std::string script = (shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script)(commands);
    invocation.console.say(script);
    return {Json::object({{"script", script}})};
}

}  // namespace

CliCommand completion_command() {
    return {
        .name = "completion",
        .about = "Print a script that lets a shell complete commands and options",
        .options = {{"SHELL", "", "bash, zsh or fish", CliOption::Count::required}},
        .examples =
            "  source <(retick completion bash)\n  source <(retick completion zsh)\n  retick completion fish | source",
        .run = completion,
    };
}

}  // namespace retick
