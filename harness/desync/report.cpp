#include "harness/desync/report.hpp"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

void print_failure(const Console& console, std::string_view name, std::string_view headline, const Details& details) {
    console.fail(fmt::format("{} {}  {}", console.painted("FAIL", Console::Colour::red), name, headline));
    for (const auto& [label, text] : details) console.fail(fmt::format("     {:<8}{}", label, text));
}

std::string headline_of(const Desync& desync) {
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
    for (const char* key : {"at", "column", "ours", "theirs"}) object.set(key, first[key]);
    object.set("fields", desync ? Json(fields) : Json());
    object.set("cells", desync ? cells : Json());
    object.set("source", found.source ? source_json(*found.source) : Json());
    object.set("notes", found.notes);
}

}  // namespace retick
