#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/golden/discover.hpp"
#include "harness/io/quoting.hpp"
#include "harness/report/html.hpp"
#include "harness/report/junit.hpp"
#include "harness/report/summary.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr int check_timeout_s = 600;

CheckOptions options_of(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    if (arguments.has("--update") && arguments.has("--fault")) {
        throw InputError("--update would make the fault golden; leave out --fault or --update");
    }
    const Decimal timeout_s = arguments.number("--timeout", 0, 10'000'000).value_or(check_timeout_s);
    return {.systems = invocation.systems,
            .session = invocation.session,
            .console = invocation.console,
            .device = invocation.device,
            .golden = arguments.text("--golden").value_or("golden"),
            .out = arguments.text("--out"),
            .update = arguments.has("--update"),
            .frames = !arguments.has("--no-frames"),
            .timeout_s = static_cast<double>(timeout_s.billionths()) / Decimal::unit};
}

/// Ends a failure with the commands that repeat it and, where goldens could be at fault, accept it.
void add_next_steps(CheckResult& result, const Invocation& invocation) {
    if (result.status() != "fail") return;
    const Arguments& arguments = invocation.arguments;
    std::string command = "retick check " + shell_word(result.path.starts_with('-') ? "./" + result.path : result.path);
    for (const char* name : {"--golden", "--timeout"}) {
        if (arguments.has(name)) command += fmt::format(" {} {}", name, shell_word(*arguments.text(name)));
    }
    if (arguments.has("--no-frames")) command += " --no-frames";
    result.details.emplace_back("repeat", command + invocation.repeated_options);
    const bool acceptable =
        result.cause == Cause::simulation || result.cause == Cause::renderer || result.cause == Cause::no_golden;
    if (!acceptable || !result.faults_fired.empty()) return;
    result.details.emplace_back("accept", is_replay(result.path)
                                              ? fmt::format("retick rebase {} --out NEW.rtk", shell_word(result.path))
                                              : command + " --update");
}

/// Only when whole folders were checked can a golden be said to have no scenario.
std::vector<std::string> report_orphans(const CheckOptions& options, std::span<const Path> paths,
                                        std::span<const CheckItem> items) {
    if (!std::ranges::all_of(paths, [](const Path& path) { return std::filesystem::is_directory(path); })) return {};
    std::vector<std::string> orphans = orphan_goldens(options.golden, items);
    if (!orphans.empty())
        options.console.warn("these goldens have no scenario here: " + join(orphans), Origin(options.golden.string()));
    return orphans;
}

Outcome outcome_of(const std::vector<CheckResult>& results, const std::vector<std::string>& orphans) {
    ExitCode exit_code = ExitCode::success;
    Json scenarios = Json::list();
    Json error;
    for (const CheckResult& result : results) {
        scenarios.append(result.to_json());
        if (worst(exit_code, result.exit_code) != exit_code) error = result.error;
        exit_code = worst(exit_code, result.exit_code);
    }
    Json json = Json::object(
        {{"passed", exit_code == ExitCode::success}, {"scenarios", scenarios}, {"orphan_goldens", orphans}});
    if (!error.is_null()) json.set("error", error);
    return {json, exit_code};
}

Outcome check(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const CheckOptions options = options_of(invocation);
    const Shard shard = arguments.shard();
    const std::vector<std::string> given = arguments.texts("PATH");
    const std::vector<Path> paths =
        given.empty() ? std::vector<Path>{"scenarios"} : std::vector<Path>(given.begin(), given.end());
    const std::vector<CheckItem> items = find_scenarios(paths, options.out.value_or(Path()));
    std::optional<AtomicFile> junit;
    if (arguments.has("--junit")) junit.emplace(*arguments.text("--junit"));

    std::size_t name_width = 0;
    for (const CheckItem& item : items) name_width = std::max(name_width, item.name.size());
    std::vector<CheckResult> results;
    for (std::int64_t index = 0; index < std::ssize(items); ++index) {
        if (!shard.takes(index)) continue;
        CheckResult& result = results.emplace_back(check_scenario(items[index], options));
        add_next_steps(result, invocation);
        print_result(options.console, result, name_width);
    }
    for (const CheckResult& result : results) {
        for (const Fault& fault : options.session.faults) {
            if (std::ranges::count(result.faults_fired, fault.to_string()) > 0) fault.mark_fired();
        }
    }
    const std::vector<std::string> orphans = report_orphans(options, paths, items);
    if (options.out) options.console.say("report " + write_html_report(*options.out, results).string());
    print_totals(options.console, results);
    if (junit) {
        junit->write(junit_xml(results));
        junit->commit();
    }
    return outcome_of(results, orphans);
}

}  // namespace

CliCommand check_command() {
    return {
        .name = "check",
        .about = "Compare hashes, frames and expectations with goldens",
        .options = {{"PATH", "", "Scenarios, replays, or folders of them (default: scenarios)", CliOption::Count::any},
                    {"--golden", "DIR", "Where the goldens are (default: golden)"},
                    {"--update", "", "Write the goldens anew, and say what changed"},
                    {"--out", "DIR", "For the HTML report, and the replays and images of failures"},
                    {"--junit", "FILE", "Write the results as JUnit XML"},
                    {"--no-frames", "", "Compare no frames, and so need no Vulkan"},
                    {"--timeout", "SECONDS", "Fail a scenario that takes longer (default: 600; 0 for no limit)"},
                    shard_option},
        .examples =
            "  retick check\n"
            "  retick check scenarios/trench.toml --update\n"
            "  retick check --junit results.xml --out failures --shard 1/4",
        .run = check,
    };
}

}  // namespace retick
