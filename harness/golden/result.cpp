#include "harness/golden/result.hpp"

#include <algorithm>
#include <array>

#include "harness/io/console.hpp"
#include "harness/io/quoting.hpp"

namespace retick {
namespace {

constexpr std::array<std::string_view, 9> cause_names{"crash", "timeout",  "flaky",     "simulation", "expectation",
                                                      "probe", "renderer", "no-golden", "unclaimed"};
constexpr std::array<std::string_view, 3> image_keys{"expected", "actual", "difference"};

std::optional<Cause> cause_from(const Json& json) {
    if (json.is_null()) return std::nullopt;
    const auto* const found = std::ranges::find(cause_names, json.text());
    if (found == cause_names.end()) throw InputError("unknown cause " + json.to_string());
    return static_cast<Cause>(found - cause_names.begin());
}

std::optional<std::vector<std::string>> texts_from(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(json.texts());
}

}  // namespace

std::string_view name_of(Cause cause) {
    return cause_names.at(static_cast<std::size_t>(cause));
}

void CheckResult::fail(Cause why, std::string summary, std::optional<std::int64_t> tick) {
    exit_code = worst(exit_code, ExitCode::failure);
    if (cause && *cause <= why) return;
    cause = why;
    message = std::move(summary);
    first_bad_tick = tick;
}

void CheckResult::fail_with_error(ExitCode code, std::string_view text, const Origin& origin) {
    exit_code = worst(exit_code, code);
    message = located(text, origin);
    error = error_json(text, origin);
}

std::vector<std::string> CheckResult::files() const {
    std::vector<std::string> paths;
    if (replay) paths.push_back(*replay);
    for (const Json& frame : differing_frames.items()) {
        for (const std::string_view key : image_keys) {
            if (!frame[key].is_null()) paths.push_back(frame[key].text());
        }
    }
    return paths;
}

void CheckResult::move_files(const std::function<std::optional<std::string>(const std::string& file)>& new_path) {
    const auto renamed = [&](const std::string& file) {
        std::optional<std::string> to = new_path(file);
        for (auto& [label, text] : details) {
            if (text == shell_word(file)) text = to ? shell_word(*to) : "is missing from its shard's folder";
        }
        return to;
    };
    if (replay) replay = renamed(*replay);
    Json frames;
    for (Json frame : differing_frames.items()) {
        for (const std::string_view key : image_keys) {
            if (!frame[key].is_null()) frame.set(key, renamed(frame[key].text()));
        }
        frames.append(frame);
    }
    differing_frames = frames;
}

bool CheckResult::can_be_accepted() const {
    return status() == "fail" && cause >= Cause::simulation && failed_expectations.is_null() && faults_fired.empty() &&
           std::ranges::count(details, choice_label, &Detail::first) == 0;
}

std::string_view CheckResult::status() const {
    if (exit_code == ExitCode::success) return "pass";
    return exit_code == ExitCode::bad_input || exit_code == ExitCode::environment ? "error" : "fail";
}

Json CheckResult::to_json() const {
    Json lines = Json::list();
    for (const auto& [label, text] : details) lines.append(Json::object({{"label", label}, {"text", text}}));
    Json changed = Json::list();
    for (const ProbeChange& change : changes) changed.append(change.to_json());
    return Json::object({
        {"name", name},
        {"path", path},
        {"source", source.empty() ? path : source},
        {"matrix", matrix},
        {"status", status()},
        {"cause", cause ? Json(name_of(*cause)) : Json()},
        {"exit_code", static_cast<int>(exit_code)},
        {"message", message},
        {"details", lines},
        {"ticks", ticks},
        {"ticks_compared", ticks_compared},
        {"probes_compared", probes_compared},
        {"frames_compared", frames_compared},
        {"first_bad_tick", first_bad_tick},
        {"fields", fields},
        {"changes", changed},
        {"first_difference", first_difference},
        {"moved", moved},
        {"error", error},
        {"failed_expectations", failed_expectations},
        {"differing_frames", differing_frames},
        {"replay", replay},
        {"updated", updated},
        {"faults_fired", faults_fired},
        {"timings", timings},
        {"series", series},
    });
}

CheckResult CheckResult::from_json(const Json& json) {
    CheckResult result{
        .name = json["name"].text(),
        .path = json["path"].text(),
        .source = json[json["source"].is_null() ? "path" : "source"].text(),
        .matrix = json["matrix"],
        .exit_code = exit_code_from(json["exit_code"]),
        .cause = cause_from(json["cause"]),
        .message = json["message"].text(),
        .ticks_compared = json["ticks_compared"].integer(),
        .probes_compared = json["probes_compared"].integer(),
        .frames_compared = json["frames_compared"].integer(),
        .fields = texts_from(json["fields"]),
        .moved = json["moved"].texts(),
        .error = json["error"],
        .failed_expectations = json["failed_expectations"],
        .differing_frames = json["differing_frames"],
        .timings = json["timings"],
        .series = json["series"],
        .updated = texts_from(json["updated"]),
        .faults_fired = json["faults_fired"].texts(),
    };
    if (!json["first_bad_tick"].is_null()) result.first_bad_tick = json["first_bad_tick"].integer();
    if (!json["ticks"].is_null()) result.ticks = json["ticks"].integer();
    if (!json["first_difference"].is_null()) result.first_difference = json["first_difference"].integer();
    for (const Json& change : json["changes"].items()) result.changes.push_back(ProbeChange::from_json(change));
    if (!json["replay"].is_null()) result.replay = json["replay"].text();
    for (const Json& line : json["details"].items())
        result.details.emplace_back(line["label"].text(), line["text"].text());
    return result;
}

void set_results(Json& json, std::span<const CheckResult> scenarios, std::span<const CheckResult> unclaimed) {
    const auto list_of = [](std::span<const CheckResult> results) {
        Json list = Json::list();
        for (const CheckResult& result : results) list.append(result.to_json());
        return list;
    };
    Json orphans = Json::list();
    for (const CheckResult& result : unclaimed) {
        if (result.cause) orphans.append(result.name);
    }
    json.set("scenarios", list_of(scenarios));
    json.set("unclaimed", list_of(unclaimed));
    json.set("orphan_goldens", orphans);
}

}  // namespace retick
