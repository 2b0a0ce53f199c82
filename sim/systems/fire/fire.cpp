#include "sim/systems/fire/fire.hpp"

#include "sim/systems/fire/surroundings.hpp"
#include "sim/systems/terrain/survey.hpp"

namespace retick {
namespace fire {
namespace {

constexpr int radius_max = 64;

void ignite(Tick& tick, const Rules& rules, const Value& arguments) {
    const bool is_ball = arguments.has("at");
    const Int3 centre = is_ball ? arguments["at"].point() : Int3{};
    const int radius = arguments.has("radius") ? arguments["radius"].int32() : 0;
    const Box box = is_ball ? Box{centre, centre}.grown(radius) : arguments["box"].box();

    const auto materials = tick.read(terrain::material);
    const auto steps = tick.read(burnt);
    const auto flames = tick.write(flame);
    const auto heats = tick.write(heat);
    const Surroundings surroundings(tick);
    bool has_caught = false;
    const auto light = [&](Int3 voxel) {
        const Int3 way = voxel - centre;
        if (is_ball && way.x * way.x + way.y * way.y + way.z * way.z > radius * radius) return;
        const Fuel& fuel = rules.fuels[materials.at(voxel)];
        if (!fuel.can_burn() || flames.at(voxel) != 0 || !surroundings.touches_air(voxel) ||
            surroundings.is_in_water(voxel))
            return;
        flames.set(voxel, fuel.flame_after(steps.at(voxel)));
        heats.set(voxel, ignition_heat);
        has_caught = true;
    };
    materials.layout().for_each_chunk(box, [&](ChunkId leaf) {
        const std::optional<MaterialId> uniform = materials.uniform(leaf);
        if (!uniform || rules.fuels[*uniform].can_burn()) materials.layout().cells(leaf).clipped(box).for_each(light);
    });
    if (!has_caught)
        tick.decline("nothing there can catch: it takes unlit fuel that touches air and is out of the water");
}

Command ignite_command(const Rules& rules) {
    return {.name = "ignite",
            .about = "Sets fire to a voxel, a ball or a box: to all in it that can burn and touches air",
            .parameters = {Parameter::point("at", "the voxel").in_form(1),
                           Parameter::integer("radius", 0, radius_max, "voxels", "also light what lies this near")
                               .usually(4, 16)
                               .optional()
                               .in_form(1),
                           Parameter::box("box", "what to light").in_form(2)},
            .apply = [&rules](Tick& tick, const Value& arguments) { ignite(tick, rules, arguments); }};
}

Decimal count_burning(const View& view, const Value& arguments) {
    const Box box = arguments.has("box") ? arguments["box"].box() : view.world().bounds();
    const auto flames = view.read(flame);
    std::int64_t count = 0;
    for (const ChunkId leaf : flames.field().stored_chunks()) {
        const Box cells = flames.layout().cells(leaf);
        if (box.contains(cells)) {
            count += leaf_cells - terrain::count_in_leaf(flames.leaf(leaf).data(), 0);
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
}  // namespace fire

Fire::Fire(Setup& setup) : rules_(setup), burning_(setup, rules_), smoke_(setup, rules_) {
    setup.command(fire::ignite_command(rules_));
    fire::declare_probes(setup, rules_);
}

void Fire::step(Tick& tick) const {
    const std::span<const ChunkId> alight = burning_.step(tick);
    if (tick.number() % fire::smoke_ticks == 0) smoke_.step(tick, alight);
}

}  // namespace retick
