#include "harness/cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "harness/io/self.hpp"
#include "harness/run/build_info.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

using Count = CliOption::Count;

void add_options(CLI::App& app, std::span<const CliOption> options) {
    for (const CliOption& option : options) {
        const std::string name(option.name);
        const std::string about(option.about);
        const bool positional = !name.starts_with('-');
        if (!positional && option.value.empty()) {
            app.add_flag(name, about)->disable_flag_override();
            continue;
        }
        CLI::Option* added = app.add_option(name, about)->type_name(std::string(option.value));
        added->required(option.count == Count::required || option.count == Count::some);
        if (option.count != Count::any && option.count != Count::some) continue;
        added->take_all();
        if (positional) added->expected(1, -1)->allow_extra_args();
    }
}

/// Examples are written for `retick`.
std::string for_this_program(std::string_view examples) {
    constexpr std::string_view name = "retick";
    std::string text;
    for (std::size_t at = 0; at < examples.size(); ++at) {
        const bool begins_command = at > 0 && (examples[at - 1] == ' ' || examples[at - 1] == '(') &&
                                    examples.substr(at).starts_with("retick ");
        text += begins_command ? program_word() : std::string(1, examples[at]);
        if (begins_command) at += name.size() - 1;
    }
    return text;
}

void collect(const CLI::App& app, std::span<const CliOption> options, Arguments& arguments) {
    for (const CliOption& option : options) {
        const CLI::Option* parsed = app.get_option(std::string(option.name));
        if (parsed->count() > 0) arguments.add(option.name, parsed->results());
    }
}

const CliCommand* chosen_command(const CLI::App& app, std::span<const CliCommand> commands) {
    const auto found = std::ranges::find_if(
        commands, [&](const CliCommand& command) { return app.got_subcommand(std::string(command.name)); });
    return found != commands.end() ? &*found : nullptr;
}

/// CLI11's own messages suggest no mend.
[[noreturn]] void refuse_word(const std::string& word, const CliCommand* command, std::span<const CliCommand> commands,
                              std::span<const CliOption> common) {
    std::vector<std::string> known;
    if (word.starts_with('-')) {
        for (const CliOption& option : common) known.emplace_back(option.name);
        for (const CliOption& option : command != nullptr ? command->options : std::span<const CliOption>()) {
            if (option.name.starts_with('-')) known.emplace_back(option.name);
        }
        throw InputError(fmt::format("unknown option {}; {}", word, suggestion(word, known)));
    }
    if (command != nullptr)
        throw InputError(
            fmt::format("\"{}\" is one argument too many; see {} {} --help", word, program_word(), command->name));
    for (const CliCommand& other : commands) {
        if (!other.hidden) known.emplace_back(other.name);
    }
    throw InputError(fmt::format("unknown command \"{}\"; {}", word, suggestion(word, known)));
}

}  // namespace

ParsedLine parse_command_line(std::span<const std::string> words, std::span<const CliCommand> commands,
                              std::span<const CliOption> common) {
    CLI::App app("Retick runs a deterministic voxel world and checks that it stays the same.", program_word());
    app.fallthrough()->allow_extras()->require_subcommand(0, 1);
    app.set_version_flag("--version", build_description(), "Print the version and exit");
    add_options(app, common);
    for (const CliCommand& command : commands) {
        CLI::App* added = app.add_subcommand(std::string(command.name), std::string(command.about));
        added->group(command.hidden ? "" : "Commands");
        added->footer(fmt::format("Examples:\n{}\n\n{} --help lists the options that every command takes.",
                                  for_this_program(command.examples), program_word()));
        add_options(*added, command.options);
    }

    try {
        app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
        return {.text = app.help()};
    } catch (const CLI::CallForVersion& version) {
        return {.text = fmt::format("{}\n", version.what())};
    } catch (const CLI::ParseError& error) {
        const CliCommand* command = chosen_command(app, commands);
        throw InputError(fmt::format("{}; see {} {}{}--help", error.what(), program_word(),
                                     command != nullptr ? command->name : "", command != nullptr ? " " : ""));
    }

    ParsedLine line{.command = chosen_command(app, commands)};
    for (const std::string& word : app.remaining(true)) {
        if (word != "--") refuse_word(word, line.command, commands, common);
    }
    if (line.command == nullptr)
        throw InputError(fmt::format("name a command, such as \"{0} check\"; {0} --help lists them", program_word()));
    collect(app, common, line.arguments);
    collect(*app.get_subcommand(std::string(line.command->name)), line.command->options, line.arguments);
    return line;
}

}  // namespace retick
