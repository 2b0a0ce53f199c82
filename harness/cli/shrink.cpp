#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/desync/judges.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/run/notes.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr double shrink_timeout_s = 60;

/// A smaller scenario that takes this much longer than the whole one did is not worth waiting for.
double time_for_a_candidate(double whole_s) {
    constexpr double slack_s = 5;
    constexpr double slowdown_max = 10;
    return slack_s + slowdown_max * whole_s;
}

std::string size_of(const Scenario& scenario) {
    return fmt::format("{} and {}", counted(std::ssize(scenario.inputs), "input"),
                       counted(scenario.ticks - scenario.first_tick(), "tick"));
}

/// A command that fails as the written file does.
std::string command_that_fails(const Invocation& invocation, const Scenario& least, const Path& out) {
    const std::string file = path_word(out.string());
    if (const auto command = invocation.arguments.text("--while")) {
        return fmt::format("sh -c {} sh {}", shell_word(*command), file);
    }
    return fmt::format("{} run {}{}", program_word(), file, repeated_options_with(invocation, [&](const Fault& fault) {
                           return fault.tick() <= least.ticks;
                       }));
}

Outcome run_shrink(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::optional<std::string> command = arguments.text("--while");
    if (command && !invocation.session.faults.empty()) {
        throw InputError("--fault does not reach the command of --while; write it inside that command");
    }
    const Path out = *arguments.text("--out");
    if (extension_of(out) != ".toml")
        throw InputError("shrink writes a scenario; give --out a name that ends in .toml");
    const Path source = *arguments.text("SOURCE");
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    const Scenario whole = to_pass_on(factory->load(source), invocation.console);
    const std::string notes = is_replay(source) ? notes_as_comment(Replay(source)) : "";
    factory->open(whole, {.threads = 1})->require_faults_to_fit();

    double timeout_s = seconds_of(arguments, "--timeout").value_or(shrink_timeout_s);
    std::int64_t runs = 0;
    const auto inputs = std::ssize(whole.inputs);
    std::optional<Progress> progress(std::in_place, invocation.console, "shrink", inputs + 1);
    std::string last_words;
    const auto symptom_of = [&](const Scenario& candidate) {
        ++runs;
        return command ? symptom_of_command(*factory, candidate, *command, timeout_s, last_words)
                       : symptom_of_run(*factory, candidate, timeout_s);
    };
    const Judge judge = [&](const Scenario& candidate) -> std::optional<Symptom> {
        try {
            std::optional<Symptom> found = symptom_of(candidate);
            if (found) progress->update(inputs - std::ssize(candidate.inputs));
            return found;
        } catch (const InputError&) {
            return std::nullopt;  // such as a probe of something that only a removed input made
        }
    };
    const Stopwatch stopwatch;
    const std::optional<Symptom> symptom = symptom_of(whole);
    if (!symptom) {
        throw InputError(command ? "the command of --while succeeds on this source, so there is nothing to shrink; it "
                                   "must exit with a status other than 0 for as long as the failure is there"
                                 : "this runs without a crash or a failed expectation, so there is nothing to shrink; "
                                   "for another kind of failure, give --while 'COMMAND'",
                         whole.origin);
    }
    mark_faults_fired(invocation);
    timeout_s = std::min(timeout_s, time_for_a_candidate(stopwatch.seconds()));
    const Scenario least = shrink(whole, *symptom, judge);
    const std::optional<Symptom> again = judge(least);
    progress.reset();
    if (!again || again->description != symptom->description) {
        invocation.console.warn("the failure comes only some of the time, so the result may pass, or could be smaller");
    }
    if (command && least.inputs.empty() && least.ticks == least.first_tick()) {
        invocation.console.warn(
            fmt::format("the command of --while fails even with no inputs and no ticks, so it may "
                        "fail for a reason of its own; its last line was {}",
                        toml_string(last_words)));
    }

    factory->save(least, out, fmt::format("It fails with {}.{}", symptom->description, notes));
    const std::string repeat = command_that_fails(invocation, least, out);
    invocation.console.say(
        fmt::format("{}  {}, from {}, in {}", out.string(), size_of(least), size_of(whole), counted(runs, "run")));
    invocation.console.say(fmt::format("     fails with {}", symptom->description));
    invocation.console.say(fmt::format("     repeat  {}", repeat));
    return {Json::object({{"inputs", least.inputs.size()},
                          {"ticks", least.ticks},
                          {"failure", symptom->description},
                          {"path", out.string()},
                          {"repeat", repeat},
                          {"runs", runs}})};
}

}  // namespace

CliCommand shrink_command() {
    return {
        .name = "shrink",
        .about = "Cut a failing source to the fewest inputs and ticks that fail in the same way",
        .options = {source_option,
                    {"--out", "FILE.toml", "The scenario to write", CliOption::Count::required},
                    {"--while", "'COMMAND'", "What must go on failing, with each candidate as $1 (default: run)"},
                    {"--timeout", "S", "A tick, or a --while, that takes longer has hung (default: 60)"}},
        .examples =
            "  retick shrink crash.rtk --out crash.toml\n"
            "  retick shrink bug.rtk --out bug.toml --while 'retick synctest \"$1\" --mode rollback --no-frames'",
        .run = run_shrink,
    };
}

}  // namespace retick
