#include "harness/triage/triage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/outside/game_factory.hpp"
#include "harness/report/summary.hpp"
#include "harness/subject/lost.hpp"
#include "harness/triage/triage_page.hpp"

namespace retick {
namespace {

TriageOptions triage_options(const Arguments& arguments) {
    constexpr int most_jobs = 256;
    const Decimal timeout = arguments.number("--timeout", Decimal::ratio(1, 100), 1'000'000).value_or(60);
    return {static_cast<int>(arguments.integer("--jobs", 1, most_jobs).value_or(core_count())),
            static_cast<double>(timeout.billionths()) / Decimal::unit};
}

Json print_group(const Invocation& invocation, const FaultGroup& group) {
    const Finding& shortest = group.shortest();
    const std::string repeat = group.repeat_command(invocation.repeated_options);
    const std::vector<std::pair<std::string, std::string>> lines{{"shows", shortest.message}, {"repeat", repeat}};
    invocation.console.say(fmt::format("{:>4} {}  {}{}", group.reports.size(),
                                       invocation.console.painted(name_of(shortest.status), Console::Colour::red),
                                       shortest.group, detail_lines(lines)));
    return Json::object({{"group", shortest.group},
                         {"status", name_of(shortest.status)},
                         {"count", group.reports.size()},
                         {"shortest", shortest.path.string()},
                         {"repeat", repeat}});
}

/// The game that `--program` starts. A program that is mistyped, or declares something wrongly, is no fault of the
/// reports, so it fails here and not in each of them.
std::string game_to_sort(const Invocation& invocation) {
    try {
        return invocation.program ? GameFactory(*invocation.program).describe({}).name : "";
    } catch (const SubjectLost&) {
        return {};  // it may need a report's settings to get that far
    }
}

/// Whether the inbox has reports of a game, and none of them could be run.
bool warn_of_unsorted(const Invocation& invocation, const std::string& game, std::span<const Finding> findings) {
    const auto of_a_game = std::ranges::find_if(findings, [](const Finding& each) { return !each.game.empty(); });
    if (of_a_game == findings.end()) return false;
    if (invocation.program && (game.empty() || std::ranges::count(findings, game, &Finding::game) > 0)) return false;
    invocation.console.fail(fmt::format("the reports of the game {} are not sorted; {}", shell_word(of_a_game->game),
                                        game.empty() ? "give --program" : "--program starts " + shell_word(game)));
    return true;
}

Outcome run_triage(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Console& console = invocation.console;
    refuse_faults(invocation, "triage sorts reports as they were recorded");
    const TriageOptions options = triage_options(arguments);
    const std::vector<std::string> given = arguments.texts("PATH");
    const std::optional<std::string> out = arguments.text("--out");
    const Path page = out ? Path(*out) / "triage.html" : Path();
    const std::vector<Path> files = files_of_inbox(std::vector<Path>(given.begin(), given.end()), page);
    const std::string game = game_to_sort(invocation);
    if (out) make_folder(*out);
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    const std::vector<Finding> findings = triage(files, *factory, options, console);
    std::vector<FaultGroup> groups = group_faults(findings);

    Json group_list = Json::list();
    for (const FaultGroup& group : groups) group_list.append(print_group(invocation, group));
    Json replays = Json::list();
    for (const Finding& finding : findings) {
        replays.append(finding.to_json());
        if (!finding.group.empty() || (finding.status == Finding::Status::clean && finding.notes.empty())) continue;
        console.say(
            fmt::format("     {}  {}  {}", name_of(finding.status), shell_word(finding.path.string()),
                        finding.message.empty() ? counted(std::ssize(finding.notes), "note") : finding.message));
    }
    console.say(triage_totals(findings, groups));
    if (out) {
        add_stills(groups, *factory, options, console);
        write_own_file(page, triage_page(findings, groups, invocation.repeated_options), console);
        console.say("wrote " + page.string());
    }
    const bool is_unsorted = warn_of_unsorted(invocation, game, findings);
    return {Json::object({{"replays", replays}, {"groups", group_list}, {"page", out ? Json(page.string()) : Json()}}),
            is_unsorted ? ExitCode::bad_input : ExitCode::success};
}

}  // namespace

CliCommand triage_command() {
    return {
        .name = "triage",
        .about = "Sort a folder of bug reports, and group them by their fault",
        .options = {{"PATH", "", "Replays, and folders to look through", CliOption::Count::some},
                    {"--out", "DIR", "Write triage.html there"},
                    {"--jobs", "N", "Run N reports at once (default: one for each core)"},
                    {"--timeout", "SECONDS", "A tick that takes longer is a hang (default: 60)"}},
        .examples = "  retick triage inbox --out sorted",
        .run = run_triage,
    };
}

}  // namespace retick
