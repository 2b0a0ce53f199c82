#include "harness/run/fault.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

std::string shape_of_places(const Layout& layout) {
    const Int3 last = layout.extent() - Int3{1, 1, 1};
    switch (layout.kind()) {
        case FieldKind::grid3: return fmt::format("X,Y,Z up to {},{},{}", last.x, last.y, last.z);
        case FieldKind::grid2: return fmt::format("X,Y up to {},{}", last.x, last.y);
        case FieldKind::global: return "row=0";
        default: return "row=ID";
    }
}

}  // namespace

std::string to_string(const Place& place) {
    std::vector<std::string> parts;
    for (const std::int64_t part : place) parts.push_back(std::to_string(part));
    return join(parts, ",");
}

Fault::Fault(std::int64_t tick, std::string system, std::string field, Place place)
    : tick_(tick), system_(std::move(system)), field_(std::move(field)), place_(std::move(place)) {}

Fault Fault::parse(std::string_view text) {
    const auto malformed = [&] {
        return InputError(
            fmt::format("--fault {} is malformed; write TICK:SYSTEM:FIELD:PLACE, where PLACE is X,Y,Z or X,Y or "
                        "row=ID, such as 100:water:water.volume:10,24",
                        text));
    };
    const auto number = [&](std::string_view part) {
        const std::optional<std::uint64_t> parsed = parse_count(part);
        if (!parsed || *parsed > ticks_max) throw malformed();
        return static_cast<std::int64_t>(*parsed);
    };
    std::vector<std::string_view> parts = split(text, ':');
    if (parts.size() != 4) throw malformed();
    if (lower_case(parts[3]).starts_with("row=")) parts[3].remove_prefix(4);
    Place place;
    for (const std::string_view part : split(parts[3], ',')) place.push_back(number(part));
    return {number(parts[0]), lower_case(parts[1]), lower_case(parts[2]), place};
}

std::string Fault::to_string() const {
    const std::string place =
        place_.size() > 1 ? retick::to_string(place_) : fmt::format("row={}", place_.empty() ? 0 : place_[0]);
    return fmt::format("{}:{}:{}:{}", tick_, system_, field_, place);
}

std::optional<std::string> Fault::obstacle(const Simulation& simulation, std::int64_t first_tick,
                                           std::int64_t last_tick) const {
    std::vector<RulesVersion> turns;
    for (const SystemEntry& entry : simulation.systems()) turns.push_back({std::string(entry.info.name)});
    return obstacle(turns, simulation.state().infos(), first_tick, last_tick);
}

std::optional<std::string> Fault::obstacle(std::span<const RulesVersion> turns, std::span<const FieldInfo> fields,
                                           std::int64_t first_tick, std::int64_t last_tick) const {
    if (tick_ < first_tick || tick_ > last_tick)
        return fmt::format("the ticks run from {} to {}", first_tick, last_tick);
    std::vector<std::string> names;
    if (std::ranges::count(turns, system_, &RulesVersion::system) == 0) {
        for (const RulesVersion& turn : turns) names.push_back(turn.system);
        return fmt::format("no system \"{}\" is on; {}", system_, suggestion(system_, names));
    }
    const auto field = std::ranges::find(fields, field_, &FieldInfo::name);
    if (field == fields.end()) {
        for (const FieldInfo& info : fields) names.push_back(info.name);
        return fmt::format("there is no field \"{}\"; {}", field_, suggestion(field_, names));
    }
    if (!field->layout.locate(place_)) return fmt::format("{} takes {}", field_, shape_of_places(field->layout));
    return std::nullopt;
}

void Fault::after_turn(Simulation& simulation, std::size_t system) const {
    if (simulation.tick() != tick_ || simulation.systems()[system].info.name != system_) return;
    if (simulation.plant_fault(field_, place_)) mark_fired();
}

InputError Fault::never_fires(std::string_view reason) const {
    return InputError(fmt::format("--fault {} never fires: {}", to_string(), reason));
}

}  // namespace retick
