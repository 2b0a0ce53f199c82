#include "harness/cli/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <mutex>
#include <new>

#include "harness/cli/commands.hpp"
#include "harness/cli/each_scenario.hpp"
#include "harness/cli/lockstep_options.hpp"
#include "harness/cli/parser.hpp"
#include "harness/cli/verdicts.hpp"
#include "harness/film/video.hpp"
#include "harness/io/draft.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/io/signals.hpp"
#include "render/accelerators.hpp"
#include "sim/engine/data/checker.hpp"

namespace retick {
namespace {

constexpr int threads_max = 256;

void declare_outputs(const Arguments& arguments) {
    for (const char* option : {"--record", "--hashes", "--probes", "--trace", "--junit", "--summary", "--out"}) {
        const std::optional<std::string> path = arguments.text(option);
        if (!path) continue;
        if (path->empty()) throw InputError(fmt::format("{} is empty; give it a path", option));
        declare_output(option, *path);
        // Even a run that writes nothing clears away what a killed one left.
        std::error_code absent;
        remove_stale_drafts(std::filesystem::is_directory(*path, absent) ? Path(*path) : Path(*path).parent_path());
    }
}

/// `check --out report.html` asks for a file, and must not get a folder of that name.
void require_out_to_name_a_folder(const CliCommand& command, const Arguments& arguments) {
    for (const CliOption& option : command.options) {
        if (option.name != "--out" || option.value != "DIR") continue;
        if (const auto out = arguments.text("--out")) require_format(*out, {});
    }
}

std::optional<GameProgram> program_of(const Arguments& arguments) {
    constexpr std::int64_t seconds_max = 10'000'000;
    constexpr std::int64_t milliseconds = 1000;
    const std::vector<std::string> commands = arguments.texts("--program");
    if (commands.empty()) {
        if (arguments.has("--program-timeout")) throw InputError("--program-timeout is for a game; add --program");
        return std::nullopt;
    }
    if (std::ranges::count(commands, commands.front()) != std::ssize(commands))
        throw InputError("--program is given twice; for a second build, bisect takes --with-program");
    if (commands.front().find_first_not_of(" \t\n") == std::string::npos)
        throw InputError("--program is empty; give it a line of the shell that starts the game");
    GameProgram program{commands.front()};
    const char* const limit = arguments.has("--program-timeout") ? "--program-timeout" : "--timeout";
    if (const std::optional<Decimal> seconds = arguments.number(limit, 0, seconds_max))
        program.patience_s = static_cast<double>(seconds->scaled(milliseconds)) / milliseconds;
    return program;
}

/// The viewer and live lockstep are made of the world's own parts.
void refuse_game_for(const CliCommand& command, const Arguments& arguments) {
    const bool needs_world = command.name == "play" || command.name == "host" || command.name == "join";
    if (!needs_world || !arguments.has("--program")) return;
    throw InputError(
        fmt::format("{} is for the voxel world, as a game has a window and a network of its own; leave "
                    "out --program",
                    command.name));
}

Invocation make_invocation(Arguments arguments, const Console& console, const SystemList& systems) {
    Invocation invocation{.console = console, .systems = &systems, .device = arguments.text("--device").value_or("")};
    invocation.session.run.threads = static_cast<int>(arguments.integer("--threads", 1, threads_max).value_or(0));
    const std::array<std::string, 2> backends{"cpu", "vulkan"};
    if (choose(arguments.text("--backend").value_or("cpu"), backends, "--backend") == "vulkan")
        invocation.session.run.accelerators = vulkan_accelerators(systems, invocation.device);
    for (const std::string& fault : arguments.texts("--fault"))
        invocation.session.faults.push_back(Fault::parse(fault));
    invocation.session.on_notice = [console](std::int64_t tick, const Notice& notice) {
        console.warn(fmt::format("tick {}: {}", tick, notice.message), notice.origin);
    };
    for (const CliOption& option : common_options) {
        if (option.value.empty()) continue;
        for (const std::string& value : arguments.texts(option.name)) {
            invocation.repeated_options += fmt::format(" {} {}", option.name, shell_word(value));
        }
    }
    invocation.program = program_of(arguments);
    if (invocation.program) {
        invocation.session.games = invocation.subjects();
        forget_tick_rate();
    }
    invocation.arguments = std::move(arguments);
    return invocation;
}

Outcome run_line(std::span<const std::string> words, Console console, const SystemList& systems) {
    const std::vector<CliCommand> commands = all_commands();
    ParsedLine line = parse_command_line(words, commands, common_options);
    if (line.command == nullptr) {
        if (!console.json) std::fputs(line.text.c_str(), stdout);
        return {Json::object({{"text", line.text}})};
    }
    console.quiet = line.arguments.has("--quiet");
    refuse_game_for(*line.command, line.arguments);
    require_out_to_name_a_folder(*line.command, line.arguments);
    declare_outputs(line.arguments);
    withdraw_verdicts(line.command->name, line.arguments, console, "the run has not finished");
    const Invocation invocation = make_invocation(std::move(line.arguments), console, systems);
    std::optional<ShardRecord> record = begin_shard_record(*line.command, invocation);

    Outcome outcome = run_for_each_scenario(*line.command, invocation);
    if (const auto error = idle_fault(invocation, outcome.exit_code)) throw InputError(*error);
    if (record) {
        record->exit_code = outcome.exit_code;
        record->result = outcome.json;
        record->write(console);
    }
    return outcome;
}

Outcome report_problem(const Problem& problem) {
    std::fputs(fmt::format("error: {}\n", located(problem.message, problem.origin)).c_str(), stderr);
    return {Json::object({{"error", error_json(problem.message, problem.origin)}}), problem.exit_code};
}

/// Ends the process at once, from any thread, and takes no memory.
[[noreturn]] void exit_for_environment(pid_t printer_of_json, const char* json) {
    remove_unfinished_files();
    if (getpid() == printer_of_json) std::puts(json);
    std::fflush(stdout);
    _exit(static_cast<int>(ExitCode::environment));
}

/// oneTBB's threads start one another, where nothing can catch their failure. That is no bug, so it must not abort.
void report_uncaught_problems(bool as_json) {
    // A forked child's parent speaks for it.
    static const pid_t printer_of_json = as_json ? getpid() : 0;
    static const std::terminate_handler usual = std::set_terminate([] {
        static std::recursive_mutex only_the_first;
        only_the_first.lock();
        try {
            if (std::current_exception()) {
                if (const Problem problem = current_problem(); problem.exit_code == ExitCode::environment)
                    exit_for_environment(printer_of_json, report_problem(problem).json.to_string().c_str());
            }
        } catch (const std::bad_alloc&) {
            // There is no memory left even for the message.
            std::fputs("error: out of memory\n", stderr);
            exit_for_environment(printer_of_json, R"({"error":{"message":"out of memory","file":null,"line":null}})");
        } catch (...) {  // NOLINT(bugprone-empty-catch): it is a bug, which the usual handler describes
        }
        usual();
    });
}

}  // namespace

int run_program(int argc, const char* const* argv, const SystemList& own_systems) {
    secure_standard_descriptors();
    install_signal_handlers();
    start_guard();
    SystemList systems = built_in_systems();
    systems.insert(systems.end(), own_systems.begin(), own_systems.end());
    const std::vector<std::string> words(argv + 1, argv + argc);
    hide_token(argc, argv);
    // Looked for by hand, so that a line which does not parse still gets its error as JSON.
    const Console console{.json = std::ranges::count(words, "--json") > 0};
    report_uncaught_problems(console.json);

    Outcome outcome;
    try {
        outcome = run_line(words, console, systems);
    } catch (...) {
        const Problem problem = current_problem();
        outcome = report_problem(problem);
        withdraw_verdicts(words, console, located(problem.message, problem.origin));
    }
    if (console.json) std::puts(outcome.json.to_string().c_str());
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        std::fputs("error: cannot write to standard output\n", stderr);
        if (outcome.exit_code == ExitCode::success)
            withdraw_verdicts(words, console, "cannot write to standard output");
        outcome.exit_code = worst(outcome.exit_code, ExitCode::environment);
    }
    return static_cast<int>(outcome.exit_code);
}

}  // namespace retick
