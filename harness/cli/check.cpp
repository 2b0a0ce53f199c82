#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/cli/verdicts.hpp"
#include "harness/golden/fresh_run.hpp"
#include "harness/golden/unclaimed.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/report/summary.hpp"

namespace retick {
namespace {

constexpr int check_timeout_s = 600;
constexpr int check_jobs_max = 256;
constexpr int repeats_max = 10'000;

CheckOptions options_of(const Invocation& invocation, const SubjectFactory& factory) {
    const Arguments& arguments = invocation.arguments;
    if (arguments.has("--update") && arguments.has("--fault")) {
        throw InputError("--update would make the fault golden; leave out --fault or --update");
    }
    const Decimal timeout_s = arguments.number("--timeout", 0, 10'000'000).value_or(check_timeout_s);
    CheckOptions options{.factory = &factory,
                         .faults = invocation.session.faults,
                         .console = invocation.console,
                         .golden = goldens_of(arguments),
                         .out = arguments.text("--out"),
                         .update = arguments.has("--update"),
                         .frames = !arguments.has("--no-frames"),
                         .timeout_s = static_cast<double>(timeout_s.billionths()) / Decimal::unit,
                         .threads = invocation.session.run.threads,
                         .runs = std::max(static_cast<int>(arguments.integer("--repeat", 1, repeats_max).value_or(1)),
                                          arguments.has("--update") ? 2 : 1)};
    for (const CliOption& option : common_options) {
        for (const std::string& value :
             option.value.empty() ? std::vector<std::string>() : arguments.texts(option.name))
            options.fresh_options.insert(options.fresh_options.end(), {std::string(option.name), value});
    }
    if (invocation.program && !arguments.has("--program-timeout"))
        options.fresh_options.push_back(fmt::format("--program-timeout={}", invocation.program->patience_s));
    return options;
}

/// Unless the command line says otherwise, there is a job for each core, and the jobs share the cores out.
void share_cores(CheckOptions& options, const Arguments& arguments, std::int64_t items) {
    const std::int64_t wanted = arguments.integer("--jobs", 1, check_jobs_max).value_or(core_count());
    options.jobs = static_cast<int>(std::clamp<std::int64_t>(items * std::max(options.runs - 1, 1), 1, wanted));
    if (options.threads > 0) return;
    options.threads = std::max(core_count() / options.jobs, 1);
    options.fresh_options.insert(options.fresh_options.end(), {"--threads", std::to_string(options.threads)});
}

/// The options for every command, less the faults that did not fire in this scenario, which would be refused.
std::string options_to_repeat(const CheckResult& result, const Invocation& invocation) {
    std::string words;
    for (const CliOption& option : common_options) {
        if (option.name.starts_with("--program")) continue;  // `check_line` has them
        const std::vector<std::string> values = invocation.arguments.texts(option.name);
        for (std::size_t index = 0; index < values.size() && !option.value.empty(); ++index) {
            if (option.name != "--fault" ||
                std::ranges::count(result.faults_fired, invocation.session.faults[index].to_string()) > 0)
                words += fmt::format(" {} {}", option.name, shell_word(values[index]));
        }
    }
    return words;
}

/// `check` of some paths, with the options that decide what it is compared with.
std::string check_line(const std::vector<std::string>& paths, const Arguments& arguments) {
    std::string command = program_word() + " check";
    for (const std::string& path : paths) command += " " + path_word(path);
    if (arguments.has("--golden")) command += " --golden " + path_word(*arguments.text("--golden"));
    if (arguments.has("--timeout")) command += " --timeout " + shell_word(*arguments.text("--timeout"));
    command += words_for(arguments, {"--program", "--program-timeout"});
    return arguments.has("--no-frames") ? command + " --no-frames" : command;
}

std::string accept_line(const std::vector<std::string>& paths, const Arguments& arguments) {
    const std::optional<std::string> device = arguments.text("--device");
    return check_line(paths, arguments) + " --update" + (device ? " --device " + shell_word(*device) : "");
}

/// Ends a failure with the commands that repeat it and, where they would, accept it.
void add_next_steps(CheckResult& result, const Invocation& invocation) {
    if (result.status() != "fail") return;
    const Arguments& arguments = invocation.arguments;
    // Only a check of the suite looks for goldens that nothing claims.
    const std::vector<std::string> paths =
        result.cause == Cause::unclaimed ? arguments.texts("PATH") : std::vector{result.source};
    const std::string runs =
        std::to_string(std::max<std::int64_t>(arguments.integer("--repeat", 1, repeats_max).value_or(2), 2));
    result.details.emplace_back("repeat", check_line(paths, arguments) +
                                              (result.cause == Cause::flaky ? " --repeat " + runs : "") +
                                              options_to_repeat(result, invocation));
    if (!result.can_be_accepted()) return;
    const std::string rebased = Path(result.path).replace_extension(".rebased.rtk").filename().string();
    result.details.emplace_back("accept",
                                is_replay(result.path) && result.cause != Cause::unclaimed
                                    ? fmt::format("{} rebase {} --out {}{}", program_word(), path_word(result.path),
                                                  path_word(rebased), invocation.program_words())
                                    : accept_line(paths, arguments));
}

Outcome outcome_of(std::span<const CheckResult> results, std::size_t scenario_count) {
    ExitCode exit_code = ExitCode::success;
    Json error;
    for (const CheckResult& result : results) {
        if (worst(exit_code, result.exit_code) != exit_code) error = result.error;
        exit_code = worst(exit_code, result.exit_code);
    }
    Json json = Json::object({{"passed", exit_code == ExitCode::success}});
    set_results(json, results.first(scenario_count), results.subspan(scenario_count));
    if (!error.is_null()) json.set("error", error);
    return {json, exit_code};
}

Outcome check(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    const Shard shard = arguments.shard();
    const Suite suite = suite_of(arguments);
    std::vector<CheckItem> items;
    std::size_t name_width = 0;
    for (std::int64_t index = 0; index < std::ssize(suite.items); ++index) {
        name_width = std::max(name_width, suite.items[index].name.size());
        if (shard.takes(index)) items.push_back(suite.items[index]);
    }
    CheckOptions options = options_of(invocation, *factory);
    share_cores(options, arguments, std::ssize(items));
    Reports reports = reports_of("check", arguments, invocation.console);
    reports.require_writable();

    std::vector<CheckResult> results;
    const auto take = [&](CheckResult result) {
        add_next_steps(result, invocation);
        print_result(options.console, result, name_width);
        results.push_back(std::move(result));
    };
    check_items(items, options, take);
    if (shard.takes(0)) std::ranges::for_each(judge_unclaimed_goldens(suite, options), take);
    for (const CheckResult& result : results) {
        for (const Fault& fault : options.faults) {
            if (std::ranges::count(result.faults_fired, fault.to_string()) > 0) fault.mark_fired();
        }
    }

    Outcome outcome = outcome_of(results, items.size());
    std::string alarm;
    if (const auto error = idle_fault(invocation, outcome.exit_code)) {
        alarm = error->what();
        Console::relay("error: " + alarm);
        outcome.exit_code = ExitCode::bad_input;
        outcome.json.set("passed", false);
        outcome.json.set("error", error_json(alarm, error->origin()));
    }
    if (options.out) options.console.say("report " + shell_word(reports.page().string()));
    if (alarm.empty()) options.console.say(totals_line(results, alarm));
    // No update mends a replay.
    if (std::ranges::none_of(results, [](const CheckResult& result) { return result.cause && is_replay(result.path); }))
        reports.accept = accept_line(arguments.texts("PATH"), arguments);
    reports.write(results, alarm);
    return outcome;
}

Outcome be_fresh_run(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    answer_fresh_run({*arguments.text("--source"), *arguments.text("--name")}, options_of(invocation, *factory),
                     *arguments.text("--answer"));
    // The run that this one is compared with answers for the faults.
    for (const Fault& fault : invocation.session.faults) fault.mark_fired();
    return {Json::object()};
}

}  // namespace

CliCommand check_run_command() {
    constexpr auto required = CliOption::Count::required;
    return {
        .name = fresh_run_command,
        .about = "Be one more run of a scenario for `check`",
        .options = {{"--source", "FILE", "The scenario or replay", required},
                    {"--name", "NAME", "That of its goldens", required},
                    {"--golden", "DIR", "Where the goldens are", required},
                    {"--answer", "FILE", "For what it would make golden", required},
                    {"--no-frames", "", "Draw nothing"}},
        .examples = "  retick check --update",
        .run = be_fresh_run,
        .hidden = true,
    };
}

CliCommand check_command() {
    return {
        .name = "check",
        .about = "Compare hashes, frames and expectations with goldens",
        .options = {{"PATH", "", "Scenarios, replays, or folders of them (default: scenarios)", CliOption::Count::any},
                    {"--golden", "DIR", "Where the goldens are (default: golden)"},
                    {"--update", "", "Write the goldens anew, and say what changed"},
                    {"--out", "DIR", "For the HTML report, and the replays and images of failures"},
                    {"--junit", "FILE", "Write the results as JUnit XML"},
                    summary_option,
                    {"--jobs", "N", "Check N scenarios side by side (default: one for each core)"},
                    {"--repeat", "N", "Run each scenario N times, and fail one that disagrees with itself"},
                    {"--no-frames", "", "Compare no frames, and so need no Vulkan"},
                    {"--timeout", "SECONDS", "Fail a scenario that takes longer (default: 600; 0 for no limit)"},
                    shard_option},
        .examples =
            "  retick check\n"
            "  retick check scenarios/trench.toml --update\n"
            "  retick check --summary summary.md --repeat 3\n"
            "  retick check --junit results.xml --out failures --shard 1/4",
        .run = check,
    };
}

}  // namespace retick
