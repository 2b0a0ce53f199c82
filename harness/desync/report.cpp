#include "harness/desync/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/game/floats.hpp"
#include "harness/run/differences.hpp"
#include "harness/run/fault.hpp"
#include "harness/run/timings.hpp"

namespace retick {
namespace {

constexpr std::size_t lines_of_cells_max = 12;

std::string source_text(const DesyncSource& source, const SideNames& sides) {
    const Place& at = source.cell.difference.at;
    return fmt::format("{}:{} wrote {}{}{}", source.line.file, source.line.line, source.cell.address.field,
                       at.empty() ? "" : " at " + to_string(at), source.is_ours ? "" : ", only " + sides.theirs);
}

Json source_json(const DesyncSource& source) {
    return Json::object({{"file", source.line.file},
                         {"line", source.line.line},
                         {"side", source.is_ours ? "ours" : "theirs"},
                         {"field", source.cell.address.field},
                         {"at", source.cell.difference.at}});
}

std::string mark_text(const Mark& mark) {
    return fmt::format("{}:{} ({})", mark.place.file, mark.place.line, mark.name);
}

Json mark_json(const Mark& mark) {
    return Json::object({{"file", mark.place.file}, {"line", mark.place.line}, {"mark", mark.name}});
}

Json source_json(const DesyncMarks& marks) {
    Json json = mark_json(marks.parted);
    json.set("side", "ours");
    json.set("after", marks.agreed ? mark_json(*marks.agreed) : Json());
    return json;
}

std::optional<std::string> floats_of(const Desync& desync, const SideNames& sides) {
    return float_mode_note(desync.float_modes.first, desync.float_modes.second, fmt::format("{}, it", sides.ours),
                           fmt::format("{}, it", sides.theirs));
}

}  // namespace

void print_failure(const Console& console, std::string_view name, std::string_view headline, const Details& details) {
    console.fail(fmt::format("{} {}  {}", console.painted("FAIL", Console::Colour::red), name, headline));
    for (const auto& [label, text] : details) console.fail(fmt::format("     {:<8}{}", label, text));
}

std::string headline_of(const Desync& desync) {
    if (desync.marks) {
        const auto& [agreed, parted] = *desync.marks;
        return fmt::format("differs from {}, {} {}", tick_and_time(desync.tick),
                           agreed ? fmt::format("between the marks {} and", agreed->name) : "already at the mark",
                           parted.name);
    }
    return fmt::format("differs from {}{}", tick_and_time(desync.tick),
                       desync.system.empty() ? "" : ", after the turn of " + desync.system);
}

Details details_of(const Desync& desync, const SideNames& sides) {
    Details details;
    const std::vector<std::string> lines = describe_cells(desync.fields, sides.ours, sides.theirs);
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), lines_of_cells_max))) {
        details.emplace_back(details.empty() ? "cells" : "", line);
    }
    if (lines.size() > lines_of_cells_max) details.emplace_back("", "and more, which --json lists");
    if (desync.source) details.emplace_back("source", source_text(*desync.source, sides));
    if (desync.marks) {
        const auto& [agreed, parted] = *desync.marks;
        details.emplace_back("source",
                             agreed ? fmt::format("after {}, and before {}", mark_text(*agreed), mark_text(parted))
                                    : fmt::format("between two ticks, before {}", mark_text(parted)));
    }
    if (const auto floats = floats_of(desync, sides)) details.emplace_back("floats", *floats);
    for (const std::string& note : desync.notes) details.emplace_back("note", note);
    return details;
}

void add_desync(Json& object, const std::optional<Desync>& desync) {
    const Desync found = desync.value_or(Desync());
    const Json cells = cells_json(found.fields);
    const Json first = cells.items().empty() ? Json::object() : cells.items().front();
    std::vector<std::string> fields;
    for (const FieldDifference& difference : found.fields) fields.push_back(difference.field);

    object.set("tick", desync ? Json(found.tick) : Json());
    object.set("system", found.system.empty() ? Json() : Json(found.system));
    object.set("field", fields.empty() ? Json() : Json(fields.front()));
    for (const char* key : {"at", "column", "ours", "theirs", "ulps"}) object.set(key, first[key]);
    object.set("fields", desync ? Json(fields) : Json());
    object.set("cells", desync ? cells : Json());
    object.set("source", found.source ? source_json(*found.source) : Json());
    if (found.marks) object.set("source", source_json(*found.marks));
    object.set("floats", floats_of(found, {"here", "there"}));
    object.set("notes", found.notes);
}

}  // namespace retick
