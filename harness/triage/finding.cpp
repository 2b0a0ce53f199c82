#include "harness/triage/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"

namespace retick {
namespace {

constexpr std::array<std::string_view, 7> status_names{"crash",     "desync",  "expectation", "unfinished",
                                                       "old-rules", "damaged", "clean"};

std::optional<std::int64_t> optional_tick(const Json& json) {
    return json.is_null() ? std::nullopt : std::optional(json.integer());
}

}  // namespace

std::string_view name_of(Finding::Status status) {
    return status_names.at(static_cast<std::size_t>(status));
}

Json Finding::to_json() const {
    Json list = Json::list();
    for (const Note& note : notes)
        list.append(Json::object({{"tick", note.tick}, {"text", note.text}, {"author", note.author}}));
    return Json::object({{"path", path.string()},
                         {"status", name_of(status)},
                         {"group", group.empty() ? Json() : Json(group)},
                         {"game", game.empty() ? Json() : Json(game)},
                         {"message", message},
                         {"tick", tick},
                         {"first_tick", first_tick},
                         {"ticks", last_tick},
                         {"notes", list},
                         {"has_picture", has_picture}});
}

Finding Finding::from_json(const Json& json) {
    Finding finding{
        .status = static_cast<Status>(std::ranges::find(status_names, json["status"].text()) - status_names.begin()),
        .game = json["game"].is_null() ? "" : json["game"].text(),
        .group = json["group"].is_null() ? "" : json["group"].text(),
        .message = json["message"].text(),
        .tick = optional_tick(json["tick"]),
        .first_tick = json["first_tick"].integer(),
        .last_tick = optional_tick(json["ticks"]),
        .has_picture = json["has_picture"].flag()};
    for (const Json& note : json["notes"].items())
        finding.notes.push_back({note["tick"].integer(), note["text"].text(), note["author"].text()});
    return finding;
}

std::string FaultGroup::repeat_command(std::string_view options) const {
    return fmt::format("{} {} {}{}", program_word(), shortest().status == Finding::Status::desync ? "verify" : "run",
                       path_word(shortest().path.string()), options);
}

std::vector<FaultGroup> group_faults(const std::vector<Finding>& findings) {
    std::map<std::string, FaultGroup> by_name;
    for (const Finding& finding : findings) {
        if (!finding.group.empty()) by_name[finding.group].reports.push_back(&finding);
    }
    std::vector<FaultGroup> groups;
    for (auto& [name, group] : by_name) {
        std::ranges::stable_sort(group.reports, {}, &Finding::length);
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::ranges::greater(),
                             [](const FaultGroup& group) { return group.reports.size(); });
    return groups;
}

}  // namespace retick
