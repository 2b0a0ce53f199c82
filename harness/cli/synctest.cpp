#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/io/quoting.hpp"
#include "render/device_info.hpp"

namespace retick {
namespace {

std::vector<const Mode*> chosen_modes(const Arguments& arguments) {
    std::vector<const Mode*> modes;
    for (const std::string& name : arguments.texts("--mode")) modes.push_back(&mode_named(name));
    if (!modes.empty()) return modes;
    for (const Mode& mode : all_modes()) modes.push_back(&mode);
    return modes;
}

/// A mode that was asked for by name is never skipped.
std::optional<std::string> reason_to_skip(const Mode& mode, const Arguments& arguments) {
    if (mode.kind != Mode::Kind::render || arguments.has("--mode")) return std::nullopt;
    if (arguments.has(no_frames_option.name)) return "--no-frames was given";
    if (list_devices().empty()) return "there is no Vulkan device";
    return std::nullopt;
}

void print_mode_failure(const Invocation& invocation, const ModeResult& result, const Evidence& evidence) {
    const Arguments& arguments = invocation.arguments;
    Details details = result.details();
    evidence.add_to(details);
    details.emplace_back("repeat", fmt::format("{} synctest {} --mode {}{}{}", program_name(),
                                               shell_word(*arguments.text("SOURCE")), result.mode->name,
                                               arguments.has("--ticks") ? " --ticks " + *arguments.text("--ticks") : "",
                                               invocation.repeated_options));
    print_failure(invocation.console, fmt::format("{:<9}", result.mode->name), result.headline(), details);
}

Json mode_json(const ModeResult& result, const std::optional<std::string>& skipped, double wall_s) {
    const bool passed = result.passed();
    Json json = Json::object({{"name", result.mode->name},
                              {"passed", passed},
                              {"skipped", skipped},
                              {"cause", passed ? Json() : Json(result.cause())},
                              {"message", passed ? Json() : Json(result.headline())},
                              {"wall_s", wall_s}});
    add_desync(json, result.desync);
    return json;
}

Outcome synctest(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    const std::vector<const Mode*> modes = chosen_modes(arguments);
    const SynctestOptions options{invocation.repeated_options, invocation.session.faults,
                                  seconds_of(arguments, "--timeout").value_or(default_patience_s)};
    // A fault or a backend goes to the modes alone, or there would be no difference to find.
    Reference plain(scenario_to_compare(invocation), *invocation.systems, {.run = {.threads = 1}});

    Json results = Json::list();
    bool passed = true;
    std::optional<Desync> first;
    Evidence evidence;
    for (const Mode* mode : modes) {
        const Stopwatch stopwatch;
        const std::optional<std::string> skipped = reason_to_skip(*mode, arguments);
        ModeResult result = skipped ? ModeResult{mode} : test_mode(plain, *mode, options);
        const bool is_first = result.desync && !first;
        if (is_first) {
            evidence = leave_evidence(plain, *result.desync, evidence_options(invocation));
            first = result.desync;
        }
        if (result.passed()) {
            const std::string verdict = skipped ? console.painted("skip", Console::Colour::yellow)
                                                : console.painted("ok  ", Console::Colour::green);
            console.say(fmt::format("{} {:<9}  {}", verdict, mode->name, skipped.value_or(std::string(mode->about))));
        } else {
            print_mode_failure(invocation, result, is_first ? evidence : Evidence());
        }
        passed = passed && result.passed();
        results.append(mode_json(result, skipped, stopwatch.seconds()));
    }
    mark_faults_fired(invocation);
    Json json = Json::object({{"passed", passed}, {"modes", results}});
    add_desync(json, first);
    evidence.add_to(json);
    return {json, passed ? ExitCode::success : ExitCode::failure};
}

}  // namespace

CliCommand synctest_command() {
    return {
        .name = "synctest",
        .about = "Run a source in every way that must change no hash, and name the system if one does",
        .options = {source_option,
                    {"--mode", "NAME", "Only this mode, such as rollback (default: all)", CliOption::Count::any},
                    last_tick_option,
                    evidence_option,
                    no_frames_option,
                    {"--timeout", "S", "How long a mode may be silent (default: 20)"}},
        .examples =
            "  retick synctest scenarios/trench.toml\n"
            "  retick synctest bug.rtk --mode no-sleep --mode threads",
        .run = synctest,
    };
}

}  // namespace retick
