#include "harness/viewer/inspector.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/run/inspection.hpp"
#include "harness/viewer/geometry.hpp"
#include "sim/space/materials.hpp"
#include "sim/space/occupants.hpp"

namespace retick::viewer {
namespace {

Inspection inspect_target(const Simulation& simulation, Int3 voxel) {
    std::vector<Fact> facts;
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Reading& reading : entry.readings) {
            const Value value = reading.read(simulation.view(), voxel);
            if (value.is_none()) continue;
            facts.push_back({reading.name, value.type() == Value::Type::text ? value.text() : value.to_string()});
        }
    }
    for (const Record& record : records_at(simulation.state(), voxel)) {
        if (!record.is_default()) facts.push_back({record.field->name, record.to_value().to_string()});
    }
    return {voxel, "Voxel " + Value(voxel).to_string(), Box{voxel, voxel}, std::move(facts)};
}

std::vector<Fact> published_facts(const View& view, const space::Occupant& occupant) {
    const auto text = [](Point point) { return fmt::format("[{:.2f}, {:.2f}, {:.2f}]", point.x, point.y, point.z); };
    const Point speed = point_of(occupant.velocity) * (double_of(view.world().voxel) * ticks_per_second);
    std::vector<Fact> facts{{"at", text(point_of(occupant.bounds.middle()))}, {"moving at", text(speed) + " m/s"}};
    if (occupant.mass_g > 0) facts.push_back({"weighs", Decimal::ratio(occupant.mass_g, 1000).to_string() + " kg"});
    if (occupant.material != air) facts.push_back({"made of", view.shared<Materials>()[occupant.material].name});
    return facts;
}

Inspection inspect_target(const Simulation& simulation, space::OccupantId id) {
    const View view = simulation.view();
    const std::span<const space::OccupantKind> kinds = space::occupant_kinds(view);
    const auto kind = std::ranges::find_if(kinds, [&](const auto& each) { return id.is_in(each.table); });
    if (kind == kinds.end()) return {id};
    Inspection inspection{id, fmt::format("{} {} of {}", kind->noun, id.row, kind->table.name)};
    if (const space::Occupant* occupant = space::Occupants(view, kind->table).find(id)) {
        inspection.outline = occupant->bounds.cells();
        inspection.facts = published_facts(view, *occupant);
    } else {
        inspection.facts = {{"at", "nowhere, at this tick"}};
    }
    for (const Record& row : rows_of(*simulation.state().find(kind->table), id.row)) {
        // The first column is the id.
        for (std::size_t index = 1; index < row.values.size(); ++index) {
            if (row.values[index] == 0) continue;
            inspection.facts.push_back({row.field->columns[index].name, row.values[index].to_string()});
        }
    }
    return inspection;
}

}  // namespace

Inspection inspection_of(const Simulation& simulation, const Inspection::Target& target) {
    return std::visit([&](auto which) { return inspect_target(simulation, which); }, target);
}

}  // namespace retick::viewer
