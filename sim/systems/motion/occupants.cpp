#include "sim/systems/motion/occupants.hpp"

#include <algorithm>
#include <optional>

#include "sim/systems/motion/commands.hpp"

namespace retick::motion {
namespace {

std::optional<space::Occupant> describe_entity(const View& view, RowId /*id*/, const Entity& entity) {
    const Kind& kind = view.shared<Kinds>()[entity.kind];
    const auto per_tick = [&](Fixed speed) {
        return speed.raw == 0 ? speed : view.world().voxels_per_tick(Decimal::of(speed));
    };
    return space::Occupant{
        .bounds = Aabb::standing(entity.position, kind.size),
        .pose = {entity.position, entity.facing, {-entity.facing.y, entity.facing.x, {}}},
        .velocity = {per_tick(entity.velocity.x), per_tick(entity.velocity.y), per_tick(entity.velocity.z)},
        .mass_g = kind.mass_g,
        .material = kind.material,
        .is_solid = kind.matter == Matter::solid,
        .is_player = entity.player != 0,
        .density = kind.density};
}

void push_entity(Tick& tick, RowId id, const space::Impulse& impulse, const Forces& forces) {
    Entity entity = *tick.read(entities).find(id);
    const Kind& kind = tick.shared<Kinds>()[entity.kind];
    // The whole gain is scaled to what can be held, so that it keeps its direction.
    const Vec3 push = impulse.newton_seconds;
    const std::int64_t largest = std::max({abs(push.x), abs(push.y), abs(push.z)}).raw;
    constexpr std::int64_t grams_per_kilogram = 1000;
    const std::int64_t mass_g =
        std::max(kind.mass_g, divide_up<std::int64_t>(largest * grams_per_kilogram, Fixed::whole(speed_max).raw));
    for (int axis = 0; axis < 3; ++axis)
        entity.velocity[axis] += Fixed::from_raw(divide_rounded(push[axis].raw * grams_per_kilogram, mass_g));
    entity.velocity = forces.limited_throw(kind, entity.velocity);
    tick.write(entities).set(id, entity);
}

void burn_entity(Tick& tick, RowId id, const space::Burn& /*burn*/) {
    tick.write(entities).erase(id);
    tick.book(burnt, -1);
}

}  // namespace

void publish_entities(Setup& setup, const Forces& forces) {
    const auto push = [&forces](Tick& tick, RowId id, const space::Impulse& impulse) {
        push_entity(tick, id, impulse, forces);
    };
    space::publish(setup, entities,
                   {.noun = "entity",
                    .describe = describe_entity,
                    .responses = {.push = push, .feels_fluids = true, .sends_loads = true, .burn = burn_entity},
                    .has_players = true});
}

std::vector<Mover> entities_in(const View& view, const Aabb& box) {
    std::vector<Mover> movers;
    for (const space::Occupant* occupant : space::Occupants(view, entities).in(box)) {
        const Entity& entity = *view.read(entities).find(occupant->id.row);
        movers.push_back({.id = occupant->id.row, .kind = &view.shared<Kinds>()[entity.kind], .entity = entity});
    }
    return movers;
}

}  // namespace retick::motion
