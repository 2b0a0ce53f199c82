#include "harness/cli/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/cli/commands.hpp"
#include "harness/golden/golden.hpp"
#include "harness/golden/source_digest.hpp"
#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "render/renderer.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr double load_timeout_s = 600;

/// These say how or where a shard works, and not on what.
constexpr std::array<std::string_view, 7> options_of_one_shard{"--shard", "--out",     "--junit", "--summary",
                                                               "--jobs",  "--timeout", "--golden"};

using ShardJob = std::map<std::string, std::string>;

/// Each shard records the whole suite, so that one which ran before an edit differs from one which ran after it.
void add_suite(ShardJob& job, const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    for (const CheckItem& item : suite_of(arguments).items) {
        job[fmt::format("the {} \"{}\"", is_replay(item.path) ? "replay" : "scenario", item.name)] =
            hex(digest_of_source(item.source(), *factory, load_timeout_s));
        if (arguments.has("--update") || is_replay(item.path)) continue;
        job[fmt::format("the golden of \"{}\"", item.name)] =
            hex(digest_of_text_file(find_path(goldens_of(arguments), Path(item.name) / Golden::file_name)));
    }
}

ShardJob job_of(const CliCommand& command, const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    ShardJob job;
    const auto add_option = [&](std::string_view name) {
        if (arguments.has(name)) job[std::string(name)] = Json(arguments.texts(name)).to_string();
    };
    for (const CliOption& option : command.options) {
        if (option.name == "PATH") {
            add_suite(job, invocation);
        } else if (!option.name.starts_with('-')) {
            const Path source = arguments.text(option.name).value_or("");
            job[is_replay(source) ? "the replay" : "the scenario"] =
                hex(digest_of_source(source, *invocation.subjects(), load_timeout_s));
        } else if (option.name == "--cameras" && arguments.has(option.name)) {
            job["the cameras"] = hex(digest_of_text_file(*arguments.text(option.name)));
        } else if (std::ranges::count(options_of_one_shard, option.name) == 0) {
            add_option(option.name);
        }
    }
    add_option("--fault");
    job["--backend"] = lower_case(arguments.text("--backend").value_or("cpu"));
    job["the hash's version"] = std::to_string(hash_version);
    job["the renderer's version"] = std::to_string(renderer_version);
    for (const SystemType& type : *invocation.systems)
        job[fmt::format("the rules of {}", type.info.name)] = std::to_string(type.info.rules_version);
    return job;
}

std::optional<ShardRecord> blank_shard_record(std::string_view command, const Arguments& arguments) {
    if (!arguments.has("--shard") || !arguments.has("--out")) return std::nullopt;
    const Path out = *arguments.text("--out");
    return ShardRecord{.command = std::string(command), .shard = arguments.shard(), .folder = out, .out = out};
}

}  // namespace

Suite suite_of(const Arguments& arguments) {
    const std::vector<std::string> given = arguments.texts("PATH");
    return find_suite(given.empty() ? std::vector<Path>{"scenarios"} : std::vector<Path>(given.begin(), given.end()),
                      arguments.text("--out").value_or(""));
}

Path goldens_of(const Arguments& arguments) {
    return arguments.text("--golden").value_or("golden");
}

Reports reports_of(std::string_view command, const Arguments& arguments, const Console& console) {
    if (command != "check" && command != "merge") return {};
    return {.out = arguments.text("--out"),
            .merged = command == "merge",
            .junit = arguments.text("--junit"),
            .summary = arguments.text("--summary"),
            .console = console};
}

void withdraw_verdicts(std::string_view command, const Arguments& arguments, const Console& console,
                       const std::string& reason) {
    reports_of(command, arguments, console).withdraw(reason);
    const std::optional<ShardRecord> record = blank_shard_record(command, arguments);
    std::error_code absent;
    if (!record || !std::filesystem::exists(record->path(), absent)) return;
    remove_own_file(record->path());
    // One that came back from a cache would pass for this run's just as well.
    if (std::filesystem::exists(record->path(), absent)) set_aside(record->path(), record->folder);
}

void withdraw_verdicts(std::span<const std::string> words, const Console& console, const std::string& reason) {
    const std::vector<CliCommand> commands = all_commands();
    const auto command = std::ranges::find_if(
        words, [&](const std::string& word) { return std::ranges::count(commands, word, &CliCommand::name) > 0; });
    if (command == words.end()) return;
    Arguments arguments;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::size_t sign = word->find('=');
        const std::string value =
            sign != std::string::npos ? word->substr(sign + 1) : (word + 1 != words.end() ? word[1] : "");
        if (word->starts_with("--") && !value.empty()) arguments.add(word->substr(0, sign), {value});
    }
    try {
        withdraw_verdicts(*command, arguments, console, reason);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the command's own error has been told
    }
}

std::optional<ShardRecord> begin_shard_record(const CliCommand& command, const Invocation& invocation) {
    std::optional<ShardRecord> record = blank_shard_record(command.name, invocation.arguments);
    if (record) record->job = job_of(command, invocation);
    return record;
}

}  // namespace retick
