#include <fmt/core.h>

#include <algorithm>
#include <memory>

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
    for (const Mode& mode : all_modes()) {
        if (mode.variation != Variation::addresses || arguments.has("--program")) modes.push_back(&mode);
    }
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
    if (subject.scenario().game.empty() && list_devices().empty()) return "there is no Vulkan device";
    return std::nullopt;
}

/// Memory that was never written makes a plain run differ now and then, often when its values are gone. With poison it
/// differs at once, beside a fresh plain run that still has them.
bool poison_may_say_more(const ModeResult& result, std::span<const Mode* const> modes, const Subject& subject) {
    const Mode& poison = mode_named("poison");
    return result.plain_differs && result.desync && result.desync->fields.empty() &&
           std::ranges::count(modes, &poison) > 0 && !poison.obstacle_in(subject);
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
                              result.plain_differs ? invocation.program_words() : invocation.repeated_options));
    print_failure(console, fmt::format("{:<9}", mode.name), result.headline(), details);
}

Json mode_json(const ModeResult& result, const std::optional<std::string>& skipped, double wall_s) {
    const bool passed = result.passed();
    Json json = Json::object({{"name", result.mode->name},
                              {"passed", skipped ? Json() : Json(passed)},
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
    const Scenario scenario =
        to_pass_on(factory->load(*arguments.text("SOURCE"), last_tick_to_compare(invocation)), invocation.console);
    const SynctestOptions options = synctest_options(invocation, *factory, patience_s);
    auto tester = std::make_unique<ModeTester>(*factory, scenario, options);

    std::vector<Json> results;
    bool passed = true;
    std::optional<Desync> first;
    Evidence evidence;
    for (const Mode* mode : modes) {
        const Stopwatch stopwatch;
        const std::optional<std::string> skipped = reason_to_skip(*mode, tester->plain(), arguments);
        ModeResult result = skipped ? ModeResult{mode} : tester->test(*mode);
        const bool plain_differs = result.plain_differs;
        if (poison_may_say_more(result, modes, tester->plain())) {
            auto fresh = std::make_unique<ModeTester>(*factory, scenario, options);
            // A static that the first run has moved shows as a plain run that differs, and so is not taken.
            if (ModeResult poisoned = fresh->test(mode_named("poison")); poisoned.desync && !poisoned.plain_differs) {
                result = std::move(poisoned);
                tester = std::move(fresh);
            }
        }
        const bool is_first = result.desync && (!first || plain_differs);
        if (is_first) {
            evidence = leave_evidence(*factory, tester->plain(), *result.desync, evidence_options(invocation));
            first = result.desync;
        }
        print_mode(invocation, result, skipped, is_first ? evidence : Evidence());
        passed = passed && result.passed();
        // Earlier verdicts were against a run that was one of many.
        if (plain_differs) results.clear();
        results.push_back(mode_json(result, skipped, stopwatch.seconds()));
        if (plain_differs) break;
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
