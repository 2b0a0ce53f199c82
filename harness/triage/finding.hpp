#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/files.hpp"
#include "harness/io/json.hpp"
#include "harness/replay/records.hpp"

namespace retick {

/// What became of one file of an inbox.
struct Finding {
    /// In the order of the page. The first three are faults, and have a group.
    enum class Status : std::uint8_t { crash, desync, expectation, unfinished, old_rules, damaged, clean };

    Path path;
    Status status = Status::clean;
    /// The outside game that it is of; empty for the world.
    std::string game;
    /// The same for all reports of one fault, in words. Empty for what is no fault.
    std::string group;
    /// What happened in this one.
    std::string message;
    /// At which it went wrong.
    std::optional<std::int64_t> tick;
    std::int64_t first_tick = 0;
    /// The last whole one. Nothing if it has none.
    std::optional<std::int64_t> last_tick;
    /// Without their pictures.
    std::vector<Note> notes;
    /// Whether any of them has one.
    bool has_picture = false;

    /// How many ticks repeating it takes.
    std::int64_t length() const { return tick.value_or(last_tick.value_or(first_tick)) - first_tick; }
    Json to_json() const;
    /// Of all but the path.
    static Finding from_json(const Json& json);
};

/// As users see it, such as `old-rules`.
std::string_view name_of(Finding::Status status);

/// The reports of one fault.
struct FaultGroup {
    /// The one that is quickest to repeat comes first.
    std::vector<const Finding*> reports;
    /// A PNG or a JPEG of that one; empty if there is none.
    Bytes still;

    const Finding& shortest() const { return *reports.front(); }
    /// The line of the shell that shows the fault. `options` are added to it.
    std::string repeat_command(std::string_view options) const;
};

/// The largest first. The findings outlive them.
std::vector<FaultGroup> group_faults(const std::vector<Finding>& findings);

}  // namespace retick
