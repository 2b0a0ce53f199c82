#include "harness/desync/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "harness/io/quoting.hpp"
#include "harness/run/differences.hpp"
#include "render/renderer.hpp"

namespace retick {
namespace {

constexpr std::size_t lines_of_cells_max = 12;

std::optional<Box> position_of_row(const Field& field, const RecordAddress& address) {
    const std::byte* record = field.data(address.chunk) + address.record * field.record_bytes();
    const std::vector<Column>& columns = field.info().columns;
    std::array<std::int32_t, 3> parts{};
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const auto column = std::ranges::find(columns, fmt::format("position.{}", "xyz"[axis]), &Column::name);
        if (column == columns.end()) return std::nullopt;
        parts.at(axis) = static_cast<std::int32_t>(column->load(record) >> column->fraction_bits);
    }
    const Int3 voxel{parts[0], parts[1], parts[2]};
    return Box{voxel, voxel};
}

/// From above the south-west, near enough to tell one voxel from the next, and outside the world.
Camera camera_on(const Box& mark, Int3 world_size) {
    constexpr int clearance = 24;
    const Int3 target{mark.low.x, mark.low.y, (2 * mark.low.z + mark.high.z) / 3};
    const int height = world_size.z - target.z + clearance;
    return {Vec3::centre_of(target + Int3{-height / 2, -height, height}), Vec3::centre_of(target)};
}

void write_frame(Simulation& simulation, const Desync& desync, const Path& path, const std::string& device) {
    const Int3 world_size = simulation.view().world().size;
    RenderSettings settings;
    for (const FieldDifference& difference : desync.fields) {
        const Field* field = simulation.state().find(difference.field);
        if (field == nullptr || difference.cells.empty() || !settings.marks.empty()) continue;
        if (const auto box = voxels_at(*field, difference.cells[0].at, world_size)) settings.marks.push_back(*box);
    }
    const Camera camera =
        settings.marks.empty() ? overview_camera(world_size) : camera_on(settings.marks[0], world_size);
    write_file(path, encode_png(Renderer(device).render(simulation.view(), camera, settings)));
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

Details details_of(const Desync& desync, std::string_view our_name, std::string_view their_name) {
    Details details;
    const std::vector<std::string> lines = describe_cells(desync.fields, our_name, their_name);
    for (const std::string& line : std::span(lines).first(std::min(lines.size(), lines_of_cells_max))) {
        details.emplace_back(details.empty() ? "cells" : "", line);
    }
    if (lines.size() > lines_of_cells_max) details.emplace_back("", "and more, which --json lists");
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
    object.set("notes", found.notes);
}

void Evidence::add_to(Details& details) const {
    if (frame) details.emplace_back("frame", *frame);
    if (replay) details.emplace_back("replay", *replay);
}

void Evidence::add_to(Json& object) const {
    object.set("frame", frame);
    object.set("replay", replay);
}

Evidence leave_evidence(Reference& ours, Desync& desync, const EvidenceOptions& options) {
    const auto attempt = [&](std::string_view what, std::string_view extension, const auto& write) {
        const Path path =
            options.folder / fmt::format("{}_desync_{:06}.{}", ours.scenario().name, desync.tick, extension);
        try {
            make_folder(options.folder);
            write(path);
            return std::optional(path.string());
        } catch (const EnvironmentError& error) {
            desync.notes.push_back(fmt::format("the {} was skipped: {}", what, error.what()));
            return std::optional<std::string>();
        }
    };
    Evidence evidence{attempt("replay", "rtk", [&](const Path& path) { ours.record(desync.tick, path); })};
    if (options.frame && evidence.replay) {
        evidence.frame = attempt(
            "frame", "png", [&](const Path& path) { write_frame(ours.simulation(), desync, path, options.device); });
    }
    return evidence;
}

std::optional<Box> voxels_at(const Field& field, const Place& place, Int3 world_size) {
    const Layout& layout = field.layout();
    const std::optional<RecordAddress> address = layout.locate(place);
    if (!address) return std::nullopt;
    std::optional<Box> box;
    if (layout.kind() == FieldKind::table) box = position_of_row(field, *address);
    if (layout.is_grid()) {
        const bool is_column = layout.kind() == FieldKind::grid2;
        const auto part = [&](std::size_t axis) { return static_cast<std::int32_t>(place[axis]) * layout.cell_size(); };
        const Int3 low{part(0), part(1), is_column ? 0 : part(2)};
        const int side = layout.cell_size();
        box = Box{low, low + Int3{side - 1, side - 1, is_column ? world_size.z - 1 : side - 1}};
    }
    return box && Box::of_size(world_size).contains(box->low) ? box : std::nullopt;
}

std::string program_name() {
    return shell_word(program_invocation_short_name);
}

}  // namespace retick
