#include <fmt/core.h>

#include <array>

#include "harness/cli/commands.hpp"
#include "harness/io/quoting.hpp"
#include "sim/data/checker.hpp"

namespace retick {
namespace {

std::string option_words(std::span<const CliOption> options) {
    std::string words;
    for (const CliOption& option : options) {
        if (option.name.starts_with('-')) words += fmt::format(" {}", option.name);
    }
    return words;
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
complete -o default -F _retick retick)",
                       cases, option_words(common_options), names);
}

std::string fish_options(std::string_view condition, std::span<const CliOption> options) {
    std::string lines;
    for (const CliOption& option : options) {
        if (!option.name.starts_with("--")) continue;
        lines += fmt::format("complete -c retick{} -l {}{} -d {}\n", condition, option.name.substr(2),
                             option.value.empty() ? "" : " -r", shell_word(option.about));
    }
    return lines;
}

std::string fish_script(std::span<const CliCommand> commands) {
    std::string script = fish_options("", common_options);
    for (const CliCommand& command : commands) {
        script += fmt::format("complete -c retick -f -n __fish_use_subcommand -a {} -d {}\n", command.name,
                              shell_word(command.about));
        script += fish_options(fmt::format(" -n '__fish_seen_subcommand_from {}'", command.name), command.options);
    }
    return script;
}

Outcome completion(const Invocation& invocation) {
    const std::array<std::string, 3> shells{"bash", "zsh", "fish"};
    const std::string shell = choose(*invocation.arguments.text("SHELL"), shells, "shell");
    std::vector<CliCommand> commands = all_commands();
    std::erase_if(commands, [](const CliCommand& command) { return command.hidden; });
    std::string script = shell == "fish" ? fish_script(commands) : bash_script(commands);
    if (shell == "zsh") script = "autoload -U +X bashcompinit && bashcompinit\n" + script;
    invocation.console.say(script);
    return {Json::object({{"script", script}})};
}

}  // namespace

CliCommand completion_command() {
    return {
        .name = "completion",
        .about = "Print a script that lets a shell complete commands and options",
        .options = {{"SHELL", "", "bash, zsh or fish", CliOption::Count::required}},
        .examples = "  source <(retick completion bash)\n  retick completion fish | source",
        .run = completion,
    };
}

}  // namespace retick
