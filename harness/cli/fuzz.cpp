#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/desync/fuzzer.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::int64_t fuzz_runs = 24;
constexpr double fuzz_timeout_s = 30;
/// Many short runs find more than a few long ones.
constexpr std::int64_t usual_ticks_min = 120;
constexpr std::int64_t usual_ticks_max = 600;

Scenario scenario_to_fuzz(const Arguments& arguments, const SubjectFactory& factory) {
    Scenario scenario = factory.load(*arguments.text("SCENARIO"));
    const std::int64_t first = scenario.first_tick();
    scenario.end_at(arguments.integer("--ticks", first + 1, ticks_max)
                        .value_or(std::clamp(scenario.ticks, first + usual_ticks_min, first + usual_ticks_max)));
    return with_invariants(factory, std::move(scenario));
}

FuzzOptions fuzz_options(const Invocation& invocation, const SubjectFactory& factory) {
    const double timeout_s = seconds_of(invocation.arguments, "--timeout").value_or(fuzz_timeout_s);
    const auto fired_faults = [&invocation] {
        std::vector<std::string> fired;
        for (const Fault& fault : invocation.session.faults) {
            if (fault.fired()) fired.push_back(fault.to_string());
        }
        return fired;
    };
    return {std::max(invocation.session.run.threads, 1), fired_faults,
            synctest_options(invocation, factory, timeout_s / 2), timeout_s};
}

/// The options for a command that is given a failure's replay, which may end before a fault is due.
std::string options_for_replay(const Invocation& invocation, const FuzzFailure& failure, std::int64_t last_tick) {
    if (failure.plain_differs) return invocation.program_words();
    return repeated_options_with(invocation, [&](const Fault& fault) {
        if (failure.fired_faults) return std::ranges::count(*failure.fired_faults, fault.to_string()) > 0;
        return fault.tick() <= failure.tick.value_or(last_tick);
    });
}

void add_commands_for_replay(Details& details, const Path& replay, const FuzzFailure& failure,
                             const std::string& options, const std::string& program) {
    const std::string word = path_word(replay.string());
    const auto showing = [&](std::string_view file) {
        const std::string command = failure.mode.empty() ? fmt::format("run {}", file)
                                                         : fmt::format("synctest {} --mode {}", file, failure.mode);
        return fmt::format("{} {}{}", program_word(), command, options);
    };
    details.emplace_back("replay", showing(word));
    // Each candidate's evidence goes beside it, and is removed with it.
    const std::string judge = failure.mode.empty()
                                  ? options
                                  : " --while " + shell_word(showing(R"("$1" --no-frames --out "$1.out")")) + program;
    details.emplace_back("shrink", fmt::format("{} shrink {} --out {}{}", program_word(), word,
                                               path_word(Path(replay).replace_extension(".toml").string()), judge));
}

/// Keeps the replay, prints the failure, and returns it for `--json`.
Json report_failure(const Invocation& invocation, const Scenario& scenario, std::int64_t seed,
                    const FuzzFailure& failure, const Path& recorded) {
    const Arguments& arguments = invocation.arguments;
    const std::string& name = scenario.name;
    const std::string repeat =
        fmt::format("{} fuzz {} --seed {} --runs 1{}{}", program_word(), path_word(*arguments.text("SCENARIO")), seed,
                    words_for(arguments, {"--ticks", "--timeout"}), invocation.repeated_options);
    Details details = failure.details;
    details.emplace_back("repeat", repeat);
    const bool has_replay = std::filesystem::exists(recorded);
    Path replay;
    if (has_replay) {
        replay = copy_under_free_name(evidence_options(invocation).folder / fmt::format("{}_fuzz_{}.rtk", name, seed),
                                      recorded);
        add_commands_for_replay(details, replay, failure, options_for_replay(invocation, failure, scenario.ticks),
                                invocation.program_words());
    }
    print_failure(invocation.console, name, fmt::format("seed {}: {}", seed, failure.headline), details);
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    return Json::object({{"seed", seed},
                         {"cause", failure.cause},
                         {"tick", failure.tick},
                         {"mode", or_null(failure.mode)},
                         {"system", or_null(failure.system)},
                         {"message", failure.headline},
                         {"replay", has_replay ? Json(replay.string()) : Json()},
                         {"repeat", repeat}});
}

Outcome summary(const Console& console, const Scenario& scenario, std::int64_t runs, const Tallies& tallies,
                const Json& failure) {
    // A game's inputs are not rehearsed, so their effect is not known.
    const bool is_rehearsed = scenario.game.empty();
    const auto effective = [&](const Tally& tally) { return is_rehearsed ? Json(tally.effective) : Json(); };
    Tally total;
    Json verbs = Json::object();
    std::vector<std::string> shares;
    for (const auto& [verb, tally] : tallies) {
        total = {total.given + tally.given, total.effective + tally.effective};
        verbs.set(verb, Json::object({{"commands", tally.given}, {"effective", effective(tally)}}));
        shares.push_back(
            fmt::format("{} {}{}", verb, is_rehearsed ? fmt::format("{}/", tally.effective) : "", tally.given));
    }
    const bool passed = failure.is_null();
    if (passed) {
        const std::int64_t percent = 100 * total.effective / std::max<std::int64_t>(total.given, 1);
        console.say(fmt::format("{} {}  {}, {}{}", console.painted("ok  ", Console::Colour::green), scenario.name,
                                counted(runs, "run"), counted(total.given, "command"),
                                is_rehearsed ? fmt::format(", of which {} % changed the state", percent) : ""));
        if (!shares.empty()) console.say("     " + join(shares));
    }
    return {Json::object({{"passed", passed},
                          {"runs", runs},
                          {"commands", total.given},
                          {"effective", effective(total)},
                          {"verbs", verbs},
                          {"failure", failure}}),
            passed ? ExitCode::success : ExitCode::failure};
}

Outcome fuzz(const Invocation& invocation) {
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    const std::optional<double> seconds = seconds_of(arguments, "--seconds");
    if (seconds && arguments.has("--runs")) throw InputError("--runs and --seconds both say when to stop; give one");
    const std::int64_t runs_in_all =
        arguments.integer("--runs", 1, ticks_max).value_or(seconds ? ticks_max : fuzz_runs);
    const std::int64_t first_seed =
        arguments.integer("--seed", 0, std::numeric_limits<std::int64_t>::max() - runs_in_all + 1).value_or(1);
    const Shard shard = arguments.shard();
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    const FuzzOptions options = fuzz_options(invocation, *factory);
    const Scenario scenario = to_pass_on(scenario_to_fuzz(arguments, *factory), invocation.console);

    const TemporaryFolder folder;
    const Path replay = folder / "run.rtk";
    std::int64_t runs = 0;
    Tallies tallies;
    Json failure;
    {
        Progress progress(invocation.console, "fuzz", seconds ? static_cast<std::int64_t>(*seconds) + 1 : runs_in_all);
        for (std::int64_t index = shard.number - 1; index < runs_in_all && failure.is_null(); index += shard.of) {
            if (runs > 0 && seconds && stopwatch.seconds() >= *seconds) break;
            std::filesystem::remove(replay);
            const FuzzRun run = fuzz_once(*factory, scenario, first_seed + index, replay, options);
            ++runs;
            for (const auto& [verb, tally] : run.tallies) {
                tallies[verb].given += tally.given;
                tallies[verb].effective += tally.effective;
            }
            if (run.failure) failure = report_failure(invocation, scenario, first_seed + index, *run.failure, replay);
            progress.update(seconds ? static_cast<std::int64_t>(stopwatch.seconds()) : index + 1);
        }
    }
    mark_faults_fired(invocation);
    return summary(invocation.console, scenario, runs, tallies, failure);
}

}  // namespace

CliCommand fuzz_command() {
    return {
        .name = "fuzz",
        .about = "Give a scenario random commands until one crashes, hangs, leaks or desyncs",
        .options = {{"SCENARIO", "", "The world to begin each run with", CliOption::Count::required},
                    {"--seed", "S", "Of the first run; each later one has the next (default: 1)"},
                    {"--runs", "N", "Stop after N runs (default: 24)"},
                    {"--seconds", "N", "Begin no run after N seconds"},
                    {"--ticks", "N", "End each run at tick N (default: the scenario's, kept within 120 to 600)"},
                    {"--timeout", "S", "A tick that takes longer has hung (default: 30)"},
                    evidence_option,
                    shard_option},
        .examples =
            "  retick fuzz scenarios/trench.toml --seconds 20\n"
            "  retick fuzz scenarios/lake.toml --runs 10000 --shard 3/8 --out found",
        .run = fuzz,
        .takes_each_of_a_matrix = true,
    };
}

}  // namespace retick
