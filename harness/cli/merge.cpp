#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/verdicts.hpp"
#include "harness/film/video.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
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

/// Why the job fails though all its results may be passes.
std::string alarm_of(const ShardSet& shards, std::span<const CheckResult> results) {
    if (!shards.missing.empty()) return missing_line(shards);
    if (std::ranges::count(results, "pass", &CheckResult::status) != std::ssize(results)) return {};
    for (const ShardRecord& record : shards.records) {
        if (record.exit_code == ExitCode::success) continue;
        const Json message = record.result["error"]["message"];
        return fmt::format("shard {} ended with exit status {}{}", record.shard.number,
                           static_cast<int>(record.exit_code), message.is_null() ? "" : ": " + message.text());
    }
    return {};
}

Json merge_checks(const Reports& reports, const ShardSet& shards, const GatheredFiles& files) {
    const auto results_under = [&](std::string_view key) {
        std::vector<CheckResult> found;
        for (const ShardRecord& record : shards.records) {
            for (const Json& json : record.result[key].items()) {
                found.emplace_back(CheckResult::from_json(json)).move_files([&](const std::string& path) {
                    return files.now_at(record, path);
                });
            }
        }
        std::ranges::sort(found, {}, [](const CheckResult& result) { return folded(result.name); });
        return found;
    };
    std::vector<CheckResult> results = results_under("scenarios");
    const std::vector<CheckResult> unclaimed = results_under("unclaimed");
    Json json = Json::object({{"report", reports.page().string()}});
    set_results(json, results, unclaimed);
    results.insert(results.end(), unclaimed.begin(), unclaimed.end());
    for (const CheckResult& result : results) {
        if (result.name.find('/') == std::string::npos) remove_earlier_files(*reports.out / result.name, result);
        if (result.status() != "pass") print_result(reports.console, result, 0);
    }
    const std::string alarm = alarm_of(shards, results);
    reports.write(results, alarm);
    reports.console.say("report " + shell_word(reports.page().string()));
    if (alarm.empty()) {
        reports.console.say(totals_line(results, alarm));
    } else if (shards.missing.empty()) {
        reports.console.fail(totals_line(results, alarm));
    }
    return json;
}

/// Names each failure's replay where it is.
void move_replays(ShardSet& shards, const GatheredFiles& files) {
    for (ShardRecord& record : shards.records) {
        Json failure = record.result["failure"];
        if (failure.is_null() || failure["replay"].is_null()) continue;
        failure.set("replay", files.now_at(record, failure["replay"].text()));
        record.result.set("failure", failure);
    }
}

bool is_as_rendered(const Bytes& file, const Json& frame) {
    if (!frame["file_hash"].is_null()) return hex(digest_bytes(file)) == frame["file_hash"].text();
    return hex(pixel_hash(decode_png(file))) == frame["pixel_hash"].text();
}

/// Each frame is checked against its shard's record, since it may have crossed a network.
std::vector<Path> checked_frames(const ShardSet& shards, Json& frames, const Path& out) {
    std::vector<Path> files;
    for (const ShardRecord& record : shards.records) {
        for (Json frame : record.result["frames"].items()) {
            const Path& file = files.emplace_back(record.folder / Path(frame["path"].text()).filename());
            try {
                if (!is_as_rendered(read_file(file), frame)) throw InputError("its pixels differ");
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
        const GatheredFiles gathered(shards, out);
    } else if (!files.empty() && extension_of(files.front()) == ".exr") {
        throw InputError("a film is made of PNG frames, and these are EXR; give --out a folder");
    } else if (shards.missing.empty()) {
        const Arguments& arguments = invocation.arguments;
        const Path sound = arguments.text("--sound").value_or("");
        if (!sound.empty()) require_file_within(sound, UINT32_MAX);
        write_video(files, out, arguments.number(fps_option.name, fps_min, fps_max).value_or(ticks_per_second), sound);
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
        std::vector<CheckResult::Detail> details;
        for (const char* key : {"replay", "repeat"}) {
            if (failure.is_null() || failure[key].is_null()) continue;
            details.emplace_back(
                key, key == std::string_view("replay") ? shell_word(failure[key].text()) : failure[key].text());
        }
        console.fail(fmt::format("{} shard {}  {}{}", console.painted("FAIL", Console::Colour::red),
                                 record.shard.number,
                                 failure.is_null() ? "differs from tick " + record.result["first_bad_tick"].to_string()
                                                   : failure["message"].text(),
                                 detail_lines(details)));
    }
    Json each = Json::list();
    for (const ShardRecord& record : shards.records) each.append(record.result);
    merged.set("shards", each);
    return merged;
}

Outcome merge(const Invocation& invocation) {
    const Console& console = invocation.console;
    const std::vector<std::string> folders = invocation.arguments.texts("DIR");
    ShardSet shards = ShardSet::find(std::vector<Path>(folders.begin(), folders.end()));
    const Path out = *invocation.arguments.text("--out");
    require_format(out, {".mp4"});
    const Reports reports = reports_of("merge", invocation.arguments, console);
    const std::string& command = shards.records.front().command;

    if (reports.summary && command != "check")
        throw InputError(fmt::format("these are shards of {}, which has no summary; leave out --summary", command));

    Outcome outcome{.exit_code = shards.missing.empty() ? ExitCode::success : ExitCode::failure};
    if (command == "render") {
        outcome.json = merge_frames(invocation, shards, out);
    } else {
        if (is_video(out))
            throw InputError(fmt::format("these are shards of {}, which makes no film; name a folder", command));
        const GatheredFiles files(shards, out);
        move_replays(shards, files);
        outcome.json = command == "check" ? merge_checks(reports, shards, files) : merge_counts(console, shards);
    }
    for (const ShardRecord& record : shards.records) outcome.exit_code = worst(outcome.exit_code, record.exit_code);
    if (!shards.missing.empty())
        console.fail(fmt::format("{} {}", console.painted("FAIL", Console::Colour::red), missing_line(shards)));
    outcome.json.set("command", command);
    outcome.json.set("passed", outcome.exit_code == ExitCode::success);
    outcome.json.set("missing_shards", shards.missing);
    if (command != "check") reports.withdraw(fmt::format("this folder holds the shards of {}, and no check", command));
    if (!is_video(out)) reports.write_result(outcome.json);
    return outcome;
}

}  // namespace

CliCommand merge_command() {
    return {
        .name = "merge",
        .about = "Join the shards of check, render, verify or fuzz, and name any that is missing",
        .options = {{"DIR", "", "The shards' --out folders, or a folder of them", CliOption::Count::some},
                    {"--out", "DIR|FILE.mp4", "Where the joined results go", CliOption::Count::required},
                    summary_option,
                    fps_option,
                    {"--sound", "FILE.wav", "The film's sound, as `render --out FILE.wav` makes it"}},
        .examples = "  retick merge shards --out results\n  retick merge part-1 part-2 --out film.mp4 --fps 30",
        .run = merge,
    };
}

}  // namespace retick
