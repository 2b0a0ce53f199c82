#include <algorithm>

#include "sim/systems/motion/commands.hpp"
#include "sim/systems/motion/occupants.hpp"

namespace retick::motion {
namespace {

/// It reads 0 while there is no such entity.
Probe entity_probe(const char* name, const char* about, Decimal (*of)(const Entity&)) {
    return {.name = name,
            .about = about,
            .parameters = naming_an_entity(),
            .measure =
                [of](const View& view, const Value& arguments) {
                    const Entity* entity = view.read(entities).find(named_entity(view, arguments));
                    return entity != nullptr ? of(*entity) : Decimal();
                },
            .is_present = [](const View& view, const Value& arguments) { return named_entity(view, arguments) != 0; },
            .named = "entity"};
}

Decimal count_entities(const View& view, const Value& arguments) {
    const auto& kinds = view.shared<Kinds>();
    std::int64_t count = 0;
    view.read(entities).for_each([&](RowId /*id*/, const Entity& entity) {
        if (arguments.has("kind") && entity.kind != kinds.named(arguments["kind"]).id) return;
        if (!arguments.has("box") || arguments["box"].box().contains(entity.position.cell())) ++count;
    });
    return count;
}

Value read_entity(const View& view, Int3 voxel) {
    const std::vector<Mover> movers = entities_in(view, Aabb::of_voxel(voxel));
    if (movers.empty()) return {};
    const Mover& mover =
        *std::ranges::min_element(movers, {}, [](const Mover& each) { return each.entity.position.z; });
    return mover.kind->name + " " + std::to_string(mover.id);
}

}  // namespace

void declare_probes(Setup& setup) {
    setup.probe({.name = "entities",
                 .about = "The number of entities",
                 .parameters = {setup.shared<Kinds>().parameter("count only this kind").optional(),
                                Parameter::box("box", "count only those that stand in this box").optional()},
                 .measure = count_entities});
    setup.probe(entity_probe("entity.x", "How far east an entity's middle is, in voxels",
                             [](const Entity& entity) { return Decimal::of(entity.position.x); }));
    setup.probe(entity_probe("entity.y", "How far north an entity's middle is, in voxels",
                             [](const Entity& entity) { return Decimal::of(entity.position.y); }));
    setup.probe(entity_probe("entity.z", "The height of an entity's underside, in voxels",
                             [](const Entity& entity) { return Decimal::of(entity.position.z); }));
    setup.probe(entity_probe("entity.speed", "An entity's speed, in m/s",
                             [](const Entity& entity) { return Decimal::of(length(entity.velocity)); }));
    setup.probe(entity_probe("entity.energy", "The energy that an entity has left, in joules",
                             [](const Entity& entity) { return Decimal::ratio(entity.energy, energy_units); }));
    setup.probe(entity_probe("entity.load", "The mass that rests on an entity, in kilograms",
                             [](const Entity& entity) { return Decimal::ratio(entity.load_g, 1000); }));
    setup.probe(entity_probe("entity.supported", "1 while an entity stands on something, and otherwise 0",
                             [](const Entity& entity) { return Decimal(entity.is_supported); }));
    setup.probe(entity_probe("entity.immersion", "How much of an entity is under water, from 0 to 1",
                             [](const Entity& entity) { return Decimal::of(entity.immersion); }));
    setup.reading("entity", read_entity);
}

}  // namespace retick::motion
