#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "render/device_info.hpp"

namespace retick {
namespace {

std::vector<const Mode*> chosen_modes(const Arguments& arguments) {
    std::vector<const Mode*> modes;
    for (const std::string& name : arguments.texts("--mode")) modes.push_back(&mode_named(name));
    // What `repeat` finds leaves nothing for the others to say.
    std::ranges::stable_partition(modes, [](const Mode* mode) { return mode == &repeat_mode(); });
    if (!modes.empty()) return modes;
    for (const Mode& mode : all_modes()) modes.push_back(&mode);
    return modes;
}

/// A mode that was asked for by name is never skipped.
std::optional<std::string> reason_to_skip(const Mode& mode, const Subject& subject, const Arguments& arguments) {
    std::optional<std::string> obstacle = mode.obstacle_in(subject);
    if (arguments.has("--mode")) {
        if (obstacle) throw InputError(fmt::format("--mode {} cannot run: {}", mode.name, *obstacle));
        return std::nullopt;
    }
    if (obstacle || mode.variation != Variation::render) return obstacle;
    if (arguments.has(no_frames_option.name)) return "--no-frames was given";
    if (list_devices().empty()) return "there is no Vulkan device";
    return std::nullopt;
}

void print_mode(const Invocation& invocation, const ModeResult& result, const std::optional<std::string>& skipped,
                const Evidence& evidence) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    const Mode& mode = *result.mode;
    if (result.passed()) {
        const std::string verdict = skipped ? console.painted("skip", Console::Colour::yellow)
                                            : console.painted("ok  ", Console::Colour::green);
        console.say(fmt::format("{} {:<9}  {}", verdict, mode.name, skipped.value_or(std::string(mode.about))));
        return;
    }
    Details details = result.details();
    if (result.plain_differs) details.emplace_back("note", "no other mode can be judged until this is mended");
    evidence.add_to(details);
    details.emplace_back(
        "repeat", fmt::format("{} synctest {} --mode {}{}{}", program_word(), path_word(*arguments.text("SOURCE")),
                              mode.name, words_for(arguments, {"--ticks", "--timeout"}),
                              result.plain_differs ? "" : invocation.repeated_options));
    print_failure(console, fmt::format("{:<9}", mode.name), result.headline(), details);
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

Outcome run_synctest(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::vector<const Mode*> modes = chosen_modes(arguments);
    const double patience_s = seconds_of(arguments, "--timeout").value_or(default_patience_s);
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    ModeTester tester(
        *factory,
        to_pass_on(factory->load(*arguments.text("SOURCE"), last_tick_to_compare(invocation)), invocation.console),
        synctest_options(invocation, *factory, patience_s));

    std::vector<Json> results;
    bool passed = true;
    std::optional<Desync> first;
    Evidence evidence;
    for (const Mode* mode : modes) {
        const Stopwatch stopwatch;
        const std::optional<std::string> skipped = reason_to_skip(*mode, tester.plain(), arguments);
        ModeResult result = skipped ? ModeResult{mode} : tester.test(*mode);
        const bool is_first = result.desync && (!first || result.plain_differs);
        if (is_first) {
            evidence = leave_evidence(*factory, tester.plain(), *result.desync, evidence_options(invocation));
            first = result.desync;
        }
        print_mode(invocation, result, skipped, is_first ? evidence : Evidence());
        passed = passed && result.passed();
        // Earlier verdicts were against a run that was one of many.
        if (result.plain_differs) results.clear();
        results.push_back(mode_json(result, skipped, stopwatch.seconds()));
        if (result.plain_differs) break;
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
        .run = run_synctest,
        .takes_each_of_a_matrix = true,
    };
}

}  // namespace retick
