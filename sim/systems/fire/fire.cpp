#include "sim/systems/fire/fire.hpp"

#include <algorithm>
#include "sim/space/material_table.hpp"
#include "sim/systems/fire/ignition.hpp"
#include "sim/systems/fire/medium.hpp"
#include "sim/systems/fire/system.hpp"

namespace retick::fire {
namespace {

Decimal count_burning(const View& view, const Value& arguments) {
    const Box box = arguments.has("box") ? arguments["box"].box() : view.world().bounds();
    const auto flames = view.read(flame);
    std::int64_t count = 0;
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

void declare_probes(Setup& setup, const Rules& rules) {
    setup.probe({.name = "fire.burning",
                 .about = "The number of voxels that burn or glow",
                 .parameters = {Parameter::box("box", "where to count; by default the world").optional()},
                 .measure = count_burning});
    setup.probe({.name = "fire.smoke",
                 .about = "The smoke around a voxel, where 1 is thick",
                 .parameters = {Parameter::point("at", "the voxel")},
                 .measure = [](const View& view, const Value& arguments) {
                     return Decimal::of(Flames(view).smoke_at(arguments["at"].point()));
                 }});
    setup.reading("flame", [](const View& view, Int3 at) { return unless_zero(Flames(view).strength(at)); });
    setup.reading("smoke", [](const View& view, Int3 at) { return unless_zero(Flames(view).smoke_at(at)); });
    setup.reading("fire_heat", [](const View& view, Int3 at) {
        return unless_zero(Fixed::ratio(view.read(heat).at(at), ignition_heat));
    });
    setup.reading("fuel", [&rules](const View& view, Int3 at) {
        const int steps = rules.fuels[view.read(terrain::material).at(at)].steps;
        return steps == 0 ? Value() : Value(Decimal::ratio(std::max(0, steps - view.read(burnt).at(at)), steps));
    });
}

}  // namespace

FireSystem::FireSystem(Setup& setup) : rules_(setup), burning_(setup, rules_), smoke_(setup, rules_) {
    declare_ignition(setup, rules_);
    provide_medium(setup);
    declare_probes(setup, rules_);
}

void FireSystem::step(Tick& tick) const {
    const std::span<const ChunkId> alight = burning_.step(tick);
    if (tick.number() % smoke_ticks == 0) smoke_.step(tick, alight);
}

void FireSystem::migrations(Migrations& add) {
    migrate_entries_by_word(add, "fuels", 1, Value::table({{"flame", 1}, {"smoke", 1}, {"residue", "air"}}));
}

SystemType system() {
    return system_type<FireSystem>();
}

}  // namespace retick::fire
