#include "sim/systems/fire/fire.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "sim/space/material_table.hpp"
#include "sim/systems/fire/crumbling.hpp"
#include "sim/systems/fire/figure.hpp"
#include "sim/systems/fire/fireballs.hpp"
#include "sim/systems/fire/ignition.hpp"
#include "sim/systems/fire/medium.hpp"
#include "sim/systems/fire/occupants.hpp"
#include "sim/systems/fire/system.hpp"

namespace retick::fire {
namespace {

std::int64_t count_burning_cells(const View& view, const std::optional<Box>& box) {
    std::int64_t count = 0;
    for (const RowId id : rows_by<WarmThings>(view).all()) {
        const Thing& thing = *view.read(things).find(id);
        count += std::ranges::count_if(view.read(thing_cells).get(id), [&](const ThingCell& cell) {
            return cell.flame != 0 && (!box || box->contains(thing.middle_of(cell.at()).cell()));
        });
    }
    return count;
}

Decimal count_burning(const View& view, const Value& arguments) {
    const Box box = arguments.has("box") ? arguments["box"].box() : view.world().bounds();
    const auto flames = view.read(flame);
    std::int64_t count = count_burning_cells(view, arguments.has("box") ? std::optional(box) : std::nullopt);
    for (const ChunkId leaf : flames.field().stored_chunks()) {
        const Box cells = flames.layout().cells(leaf);
        if (box.contains(cells)) {
            count += leaf_cells - std::ranges::count(flames.leaf(leaf), 0);
        } else {
            Flames(view).for_each_in(cells.clipped(box), [&](Int3 /*voxel*/, int /*flame*/) { ++count; });
        }
    }
    return count;
}

Value unless_zero(Fixed value) {
    return value.raw == 0 ? Value() : Value(Decimal::of(value));
}

void declare_plume_probe(Setup& setup, const Grid3<std::uint16_t>& field, const std::string& name) {
    const auto read = [field](const View& view, Int3 at) {
        return thickness_at(view.read(field), {view, smoke_cell}, at);
    };
    setup.probe({.name = "fire." + name,
                 .about = "The " + name + " around a voxel, where 1 is thick",
                 .parameters = {Parameter::point("at", "the voxel")},
                 .measure = [read](const View& view, const Value& arguments) {
                     return Decimal::of(read(view, arguments["at"].point()));
                 }});
    setup.reading(name, [read](const View& view, Int3 at) { return unless_zero(read(view, at)); });
}

void declare_probes(Setup& setup, const Rules& rules) {
    setup.probe({.name = "fire.burning",
                 .about = "The number of voxels, of terrain and of things, that burn or glow",
                 .parameters = {Parameter::box("box", "where to count; by default the world").optional()},
                 .measure = count_burning});
    setup.reading("flame",
                  [](const View& view, Int3 at) { return unless_zero(space::Media(view).fire().flame_at(at)); });
    declare_plume_probe(setup, smoke, "smoke");
    declare_plume_probe(setup, steam, "steam");
    setup.reading("fire_heat", [](const View& view, Int3 at) {
        return unless_zero(Fixed::ratio(view.read(heat).at(at), ignition_heat));
    });
    setup.reading("fuel", [&rules](const View& view, Int3 at) {
        const int steps = rules.fuels[view.read(terrain::material).at(at)].steps;
        return steps == 0 ? Value() : Value(Decimal::ratio(std::max(0, steps - view.read(burnt).at(at)), steps));
    });
}

}  // namespace

FireSystem::FireSystem(Setup& setup)
    : rules_(setup),
      burning_(setup, rules_),
      smoke_(setup, smoke, "smoke", "0.8", "0.4"),
      steam_(setup, steam, "steam", "0.8", "0.7") {
    declare_things(setup, rules_);
    declare_fireballs(setup, rules_);
    declare_crumbling(setup, rules_);
    declare_ignition(setup, rules_);
    provide_medium(setup);
    declare_probes(setup, rules_);
}

void FireSystem::step(Tick& tick) const {
    if (tick.number() % smoke_ticks == 0) {
        smoke_.drift(tick);
        steam_.drift(tick);
    }
    step_fireballs(tick, rules_);
    Effects effects;
    step_things(tick, rules_, effects);
    burning_.step(tick, effects);
    effects.apply(tick, rules_);
}

void FireSystem::migrations(Migrations& add) {
    migrate_entries_by_word(add, "fuels", 1, Value::table({{"flame", 1}, {"smoke", 1}, {"residue", "air"}}));
}

SystemType system() {
    return system_type<FireSystem>();
}

}  // namespace retick::fire
