#include "sim/systems/motion/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "sim/engine/schedule/row_index.hpp"

namespace retick::motion {
namespace {

constexpr int players_max = 64;

/// Key 0 holds all that no player drives.
struct EntitiesByPlayer {
    static constexpr const auto& table = entities;
    static RowKey key(const Entity& entity) { return entity.player; }
};

RowId entity_of_player(const View& view, int player) {
    return rows_by<EntitiesByPlayer>(view).first_with(player);
}

/// The lowest height, from its own upwards, at which a new entity is inside nothing that would stop it.
Fixed free_height(const View& view, const Ground& ground, const Kind& kind, Vec3 position) {
    if (kind.matter == Matter::gas) return position.z;
    const space::Occupants occupants(view, [](const space::OccupantKind& other) { return other.can_be_solid; });
    for (Fixed tried = -smallest_step; tried != position.z && position.z <= height_max;) {
        tried = position.z = ground.clear_height(Aabb::standing(position, kind.size));
        const Aabb bounds = Aabb::standing(position, kind.size);
        std::vector<space::Obstacle> obstacles;
        for (const space::Occupant* other : occupants.in(bounds)) {
            if (kind.matter == Matter::solid || !other->id.is_in(entities))
                space::add_obstacles(view.shared<Materials>(), *other, bounds, obstacles);
        }
        for (const space::Obstacle& obstacle : obstacles) position.z = std::max(position.z, obstacle.box.high.z);
    }
    return position.z;
}

/// Why an entity cannot be added; empty if it can.
std::string obstacle_to(const View& view, const Kind& kind, int player) {
    const Int3 room = view.world().size;
    if (rows_by<EntitiesByPlayer>(view).size() >= entities_max)
        return fmt::format("a world holds at most {} entities", entities_max);
    if (player != 0 && entity_of_player(view, player) != 0) return fmt::format("player {} has an entity", player);
    if (kind.size.x > Fixed::whole(room.x) || kind.size.y > Fixed::whole(room.y))
        return fmt::format("a {} is wider than the world", kind.name);
    return {};
}

void place(Tick& tick, const Value& arguments, const Forces& forces) {
    const Kind& kind = tick.shared<Kinds>().named(arguments["kind"]);
    const int player = arguments.has("player") ? arguments["player"].int32() : 0;
    if (const std::string obstacle = obstacle_to(tick, kind, player); !obstacle.empty()) {
        tick.decline(obstacle);
        return;
    }
    const Ground ground(tick);
    const Int3 at = arguments["at"].point();
    Vec3 position = ground.within_walls(Vec3::centre_of(at), kind.size);
    position.z = Fixed::whole(at.z);
    position.z = free_height(tick, ground, kind, position);
    if (position.z > height_max) {
        tick.decline("there is no room above that place");
        return;
    }
    const Aabb underfoot = Aabb::standing(position, kind.size).between(position.z - smallest_step, position.z);
    const bool is_supported = kind.matter != Matter::gas && ground.highest_top(underfoot) == position.z;
    tick.write(entities).insert(
        {.energy = kind.energy,
         .position = position,
         .velocity = arguments.has("velocity") ? forces.limited(kind, arguments["velocity"].vec3()) : Vec3{},
         .facing = {Fixed::whole(1), {}, {}},
         .kind = kind.id,
         .player = player,
         .is_supported = is_supported ? 1 : 0});
    tick.book(placed, 1);
}

/// Changes a copy of an entity. It returns why it cannot, or null.
using Change = std::function<const char*(Entity&, const Kind&, const Value& arguments)>;

/// Applies `act(id)` to the entity that a command names.
template <class Act>
void with_named(Tick& tick, const Value& arguments, const Act& act) {
    if (const RowId id = named_entity(tick, arguments); id != 0) {
        act(id);
    } else if (arguments.has("id")) {
        tick.decline(fmt::format("there is no entity {}", arguments["id"].integer()));
    } else {
        tick.decline(fmt::format("player {} has no entity", arguments["player"].integer()));
    }
}

Command changing(std::string name, std::string about, std::vector<Parameter> parameters, Change change) {
    return {.name = std::move(name),
            .about = std::move(about),
            .parameters = naming_an_entity(std::move(parameters)),
            .apply = [change = std::move(change)](Tick& tick, const Value& arguments) {
                with_named(tick, arguments, [&](RowId id) {
                    Entity entity = *tick.read(entities).find(id);
                    if (const char* reason = change(entity, tick.shared<Kinds>()[entity.kind], arguments)) {
                        tick.decline(reason);
                    } else {
                        tick.write(entities).set(id, entity);
                    }
                });
            }};
}

constexpr const char* has_no_force = "its kind has no max_force";

const char* walk(Entity& entity, const Kind& kind, const Value& arguments) {
    if (kind.force_max_mn == 0) return has_no_force;
    const std::span<const Value> parts = arguments["direction"].items();
    const Vec3 direction{parts[0].fixed(), parts[1].fixed(), {}};
    entity.drive = length(direction) > Fixed::whole(1) ? normalised(direction) : direction;
    return nullptr;
}

const char* exert(Entity& entity, const Kind& kind, const Value& arguments) {
    if (kind.force_max_mn == 0) return has_no_force;
    std::array<std::int64_t, 3> force_mn{};
    std::uint64_t square = 0;
    for (std::size_t axis = 0; axis < force_mn.size(); ++axis) {
        force_mn[axis] = arguments["force"].items()[axis].number().scaled(1000);
        square += static_cast<std::uint64_t>(force_mn[axis] * force_mn[axis]);
    }
    const std::int64_t whole_mn = std::max<std::int64_t>(kind.force_max_mn, integer_sqrt(square));
    const auto share = [&](std::size_t axis) { return Fixed::ratio(force_mn[axis], whole_mn); };
    entity.drive = {share(0), share(1), share(2)};
    return nullptr;
}

const char* jump(Entity& entity, const Kind& kind, const Forces& forces) {
    if (kind.jump_speed.raw == 0) return "its kind has no jump_speed";
    if (is_afloat(entity) && entity.velocity.z > kind.swim_speed) return "it is rising already";
    if (entity.is_supported == 0 && !is_afloat(entity)) return "it stands on nothing";
    const std::int64_t force_mn =
        multiply_shift(kind.mass_g * ticks_per_second, kind.jump_speed.raw, Fixed::fraction_bits);
    if (!forces.pay(entity, force_mn)) return "it has too little energy";
    entity.velocity = forces.limited_throw(kind, {entity.velocity.x, entity.velocity.y, kind.jump_speed});
    entity.is_supported = 0;
    entity.support = 0;
    entity.footing = {};
    return nullptr;
}

const char* swim(Entity& entity, const Kind& kind, const Value& arguments) {
    if (kind.force_max_mn == 0) return has_no_force;
    entity.stroke = arguments["rise"].fixed();
    return nullptr;
}

void remove(Tick& tick, const Value& arguments) {
    with_named(tick, arguments, [&](RowId id) {
        tick.write(entities).erase(id);
        tick.book(placed, -1);
    });
}

Parameter player_parameter(const char* about) {
    return Parameter::integer("player", 1, players_max, "", about).usually(1, 2);
}

Parameter velocity_parameter(const char* about) {
    return Parameter::numbers("velocity", 3, -speed_max, speed_max, "m/s", about).usually(-4, 4);
}

}  // namespace

std::vector<Parameter> naming_an_entity(std::vector<Parameter> others) {
    const Parameter id = Parameter::integer("id", 1, std::numeric_limits<std::int32_t>::max(), "",
                                            "the entity; they count from 1 in the order of placing");
    others.insert(others.begin(), {id.usually(1, 6).in_form(1), player_parameter("this player's entity").in_form(2)});
    return others;
}

RowId named_entity(const View& view, const Value& arguments) {
    if (!arguments.has("id")) return entity_of_player(view, arguments["player"].int32());
    const auto id = static_cast<RowId>(arguments["id"].integer());
    return view.read(entities).find(id) != nullptr ? id : 0;
}

void declare_commands(Setup& setup, const Forces& forces) {
    setup.command({.name = "entity",
                   .about = "Places an entity, lifted clear of whatever is in its way",
                   .parameters = {setup.shared<Kinds>().parameter("what it is"),
                                  Parameter::point("at", "the voxel on whose floor it stands"),
                                  velocity_parameter("how it starts to move").optional(),
                                  player_parameter("the player who drives it").optional()},
                   .apply = [&forces](Tick& tick, const Value& arguments) { place(tick, arguments, forces); }});
    setup.command(changing("walk", "Drives an entity in a level direction, until it is told otherwise",
                           {Parameter::numbers("direction", 2, -1, 1, "",
                                               "east and north, as shares of its greatest force; [0, 0] stops it")},
                           walk));
    setup.command(changing(
        "exert", "Makes an entity exert a force, up to its greatest, until it is told otherwise",
        {Parameter::numbers("force", 3, -force_max_n, force_max_n, "N", "east, north and up").usually(-1500, 1500)},
        exert));
    setup.command(changing("jump", "Makes an entity jump", {},
                           [&forces](Entity& entity, const Kind& kind, const Value& /*arguments*/) {
                               return jump(entity, kind, forces);
                           }));
    setup.command(changing("swim",
                           "Makes an entity swim up or down whenever it is in water, until it is told otherwise",
                           {Parameter::number("rise", -1, 1, "", "1 is up, -1 is down, and 0 lets it float")}, swim));
    setup.command(changing("kick", "Adds to an entity's velocity, at no cost to it",
                           {velocity_parameter("what to add")},
                           [&forces](Entity& entity, const Kind& kind, const Value& arguments) -> const char* {
                               entity.velocity = forces.limited(kind, entity.velocity + arguments["velocity"].vec3());
                               return nullptr;
                           }));
    setup.command({.name = "remove_entity",
                   .about = "Takes an entity out of the world",
                   .parameters = naming_an_entity(),
                   .apply = remove});
}

}  // namespace retick::motion
