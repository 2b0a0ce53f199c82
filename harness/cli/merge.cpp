#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/film/video.hpp"
#include "harness/io/quoting.hpp"
#include "harness/report/html.hpp"
#include "harness/report/junit.hpp"
#include "harness/report/shards.hpp"
#include "harness/report/summary.hpp"
#include "render/image.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

std::string missing_line(const ShardSet& shards) {
    if (shards.missing.empty()) return {};
    return fmt::format("missing {} of {}: {}", counted(std::ssize(shards.missing), "shard"),
                       shards.records.front().shard.of, to_string(shards.missing));
}

Json merge_checks(const Console& console, const ShardSet& shards, const Path& out) {
    std::vector<CheckResult> results;
    for (const ShardRecord& record : shards.records) {
        for (const Json& scenario : record.result["scenarios"].items())
            results.push_back(CheckResult::from_json(scenario));
    }
    std::ranges::sort(results, {}, &CheckResult::name);
    Json scenarios = Json::list();
    for (const CheckResult& result : results) {
        scenarios.append(result.to_json());
        if (result.status() != "pass") print_result(console, result, 0);
    }
    const Path report = write_html_report(out, results, missing_line(shards));
    print_totals(console, results);
    if (!shards.missing.empty()) {
        // Those who read only the XML must not take a part for the whole.
        results.emplace_back(CheckResult{.name = "shards"})
            .fail_with_error(ExitCode::environment, missing_line(shards));
    }
    write_file(out / "junit.xml", junit_xml(results));
    return Json::object({{"scenarios", scenarios}, {"report", report.string()}});
}

/// Each frame is checked against its shard's record, since it may have crossed a network.
std::vector<Path> checked_frames(const ShardSet& shards, Json& frames, const Path& out) {
    std::vector<Path> files;
    for (const ShardRecord& record : shards.records) {
        for (Json frame : record.result["frames"].items()) {
            const Path& file = files.emplace_back(record.folder / Path(frame["path"].text()).filename());
            try {
                if (hex(pixel_hash(decode_png(read_file(file)))) != frame["pixel_hash"].text())
                    throw InputError("its pixels differ");
            } catch (const InputError& error) {
                throw InputError(fmt::format("this is not the frame that shard {} rendered ({}); run that shard again",
                                             record.shard.number, error.what()),
                                 Origin(file.string()));
            }
            frame.set("path", (is_video(out) ? out : out / file.filename()).string());
            frames.append(frame);
        }
    }
    return files;
}

Json merge_frames(const Invocation& invocation, const ShardSet& shards, const Path& out) {
    Json frames = Json::list();
    const std::vector<Path> files = checked_frames(shards, frames, out);
    if (!is_video(out)) {
        shards.gather_files(out);
    } else if (shards.missing.empty()) {
        write_video(files, out,
                    invocation.arguments.number(fps_option.name, fps_min, fps_max).value_or(ticks_per_second));
    }
    invocation.console.say(counted(std::ssize(files), "frame"));
    return Json::object({{"frames", frames}});
}

/// The result of the first shard that failed, or else of the first, with some counts summed over all. The shards of a
/// replay go forward in time, so the first to fail has the first bad tick.
Json merge_counts(const Console& console, const ShardSet& shards) {
    const auto failed = std::ranges::find_if(
        shards.records, [](const ShardRecord& record) { return record.exit_code != ExitCode::success; });
    Json merged = (failed != shards.records.end() ? *failed : shards.records.front()).result;
    for (const char* key : {"ticks_compared", "stretches", "runs", "commands", "effective"}) {
        if (merged[key].is_null()) continue;
        std::int64_t sum = 0;
        for (const ShardRecord& record : shards.records) sum += record.result[key].integer();
        merged.set(key, sum);
        console.say(fmt::format("{} {}", key, sum));
    }
    for (const char* key : {"timings", "verbs"}) {
        if (!merged[key].is_null()) merged.set(key, {});  // one shard's own; all are under "shards"
    }
    for (const ShardRecord& record : shards.records) {
        if (record.exit_code == ExitCode::success) continue;
        const Json failure = record.result["failure"];
        console.fail(fmt::format("{} shard {}  {}", console.painted("FAIL", Console::Colour::red), record.shard.number,
                                 failure.is_null()
                                     ? "differs from tick " + record.result["first_bad_tick"].to_string()
                                     : failure["message"].text() + "; repeat: " + failure["repeat"].text()));
    }
    Json each = Json::list();
    for (const ShardRecord& record : shards.records) each.append(record.result);
    merged.set("shards", each);
    return merged;
}

Outcome merge(const Invocation& invocation) {
    const Console& console = invocation.console;
    const std::vector<std::string> folders = invocation.arguments.texts("DIR");
    const ShardSet shards = ShardSet::find(std::vector<Path>(folders.begin(), folders.end()));
    const Path out = *invocation.arguments.text("--out");
    const std::string& command = shards.records.front().command;

    Outcome outcome{.exit_code = shards.missing.empty() ? ExitCode::success : ExitCode::failure};
    if (command == "render") {
        outcome.json = merge_frames(invocation, shards, out);
    } else {
        if (is_video(out))
            throw InputError(fmt::format("these are shards of {}, which makes no film; name a folder", command));
        shards.gather_files(out);
        outcome.json = command == "check" ? merge_checks(console, shards, out) : merge_counts(console, shards);
    }
    for (const ShardRecord& record : shards.records) outcome.exit_code = worst(outcome.exit_code, record.exit_code);
    if (!shards.missing.empty())
        console.fail(fmt::format("{} {}", console.painted("FAIL", Console::Colour::red), missing_line(shards)));
    outcome.json.set("command", command);
    outcome.json.set("passed", outcome.exit_code == ExitCode::success);
    outcome.json.set("missing_shards", shards.missing);
    if (!is_video(out)) write_file(out / "result.json", outcome.json.to_string() + "\n");
    return outcome;
}

}  // namespace

CliCommand merge_command() {
    return {
        .name = "merge",
        .about = "Join the shards of check, render, verify or fuzz, and name any that is missing",
        .options = {{"DIR", "", "The shards' --out folders, or a folder of them", CliOption::Count::some},
                    {"--out", "DIR|FILE.mp4", "Where the joined results go", CliOption::Count::required},
                    fps_option},
        .examples = "  retick merge shards --out results\n  retick merge part-1 part-2 --out film.mp4 --fps 30",
        .run = merge,
    };
}

}  // namespace retick
