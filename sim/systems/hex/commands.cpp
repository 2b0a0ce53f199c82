#include "sim/systems/hex/commands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/systems/hex/selection.hpp"

namespace retick::hex {
namespace {

/// In grams. All of it may end up in one object, whose mass has 32 bits.
constexpr std::int64_t mass_max = 2'000'000'000;
constexpr std::size_t spells_max = 64;
constexpr int force_max_newtons = 5000;
constexpr int degrees_per_turn = 360;

const std::vector<std::string>& shape_names() {
    static const std::vector<std::string> names{"disc", "ring", "beam", "cone"};
    return names;
}

/// How many more objects of a mass there is room for. Each counts as at least as heavy as the heaviest type, which a
/// reaction could make of it.
std::int64_t room_for(const View& view, const Rules& rules, int mass) {
    const int heaviest = std::ranges::max(rules.types, {}, &TypeRule::mass).mass;
    const auto table = view.read(objects);
    std::int64_t mass_left = mass_max;
    std::int64_t objects_left = objects_max;
    table.for_each([&](RowId /*id*/, const Object& object) {
        mass_left -= std::max(object.mass, heaviest);
        --objects_left;
    });
    return std::max<std::int64_t>(std::min(objects_left, mass_left / std::max(mass, heaviest)), 0);
}

/// An object of the given type, mass and velocity, as yet nowhere.
Object new_object(const View& view, const Rules& rules, const Value& arguments) {
    const int type = rules.type_of(arguments["type"]);
    const std::span<const Value> velocity = arguments["velocity"].items();
    return {.at = {},
            .velocity = Int2(rules.units(velocity[0].number(), 1), rules.units(velocity[1].number(), 1)),
            .type = type,
            .layer = rules.types[type].layer,
            .mass = arguments.has("mass") ? static_cast<int>(arguments["mass"].number().scaled(grams_per_kilogram))
                                          : rules.types[type].mass,
            .since = static_cast<int>(view.number())};
}

void add(Tick& tick, const Object& object) {
    tick.write(objects).insert(object);
    tick.book(placed_mass, object.mass);
}

void place(Tick& tick, const Rules& rules, const Value& arguments) {
    Object object = new_object(tick, rules, arguments);
    object.at = rules.position_of(arguments["at"]);
    RowId holder = 0;
    tick.read(objects).for_each([&](RowId id, const Object& other) {
        if (other.at.cell == object.at.cell && other.layer == object.layer) holder = id;
    });
    if (holder != 0) {
        const std::string cause = fmt::format("the hex [{}, {}] already holds object {} in that layer",
                                              object.at.cell.x, object.at.cell.y, holder);
        // A world's description is wrong, where a player is only late.
        if (tick.number() == 0) arguments["at"].refuse(fmt::format("hex.place: {}; move one of the two", cause));
        tick.decline(cause);
    } else if (room_for(tick, rules, object.mass) == 0) {
        tick.decline("the hex plane holds all the objects or mass that it can");
    } else {
        add(tick, object);
    }
}

/// Up to `count` random cells of a region, in order, of which none is next to another or to an object of the layer.
std::vector<Int2> choose_cells(const View& view, const Rules& rules, const Selection& region, int layer,
                               std::int64_t count, Random random) {
    const Int2 size = rules.size;
    std::vector<bool> blocked(static_cast<std::size_t>(size.x) * size.y);
    const auto block_around = [&](Int2 cell) {
        for (const Int2 step : std::span(steps).first(first_ring_end))
            blocked[index_of(wrapped(cell + step, size), 0, size)] = true;
    };
    view.read(objects).for_each([&](RowId /*id*/, const Object& object) {
        if (object.layer == layer) block_around(repaired(object, size).at.cell);
    });
    std::vector<Int2> candidates;
    for (int r = 0; r < size.y; ++r) {
        for (int q = 0; q < size.x; ++q) {
            if (region.covers({.offset = {}, .cell = Int2(q, r)})) candidates.emplace_back(q, r);
        }
    }
    std::vector<Int2> chosen;
    while (!candidates.empty() && std::ssize(chosen) < count) {
        std::swap(candidates[random.with(std::ssize(candidates)).below(candidates.size())], candidates.back());
        const Int2 cell = candidates.back();
        candidates.pop_back();
        if (blocked[index_of(cell, 0, size)]) continue;
        block_around(cell);
        chosen.push_back(cell);
    }
    // Ids that follow the rows keep neighbours near each other in memory.
    std::ranges::stable_sort(chosen, {}, [&](Int2 cell) { return index_of(cell, 0, size); });
    return chosen;
}

void scatter(Tick& tick, const Rules& rules, const Value& arguments) {
    const Object model = new_object(tick, rules, arguments);
    const Random random = tick.random("hex.scatter").with(tick.read(objects).last_id());
    const std::int64_t wanted = arguments["count"].integer();
    const std::vector<Int2> cells = choose_cells(tick, rules, Selection(rules, arguments), model.layer,
                                                 std::min(wanted, room_for(tick, rules, model.mass)), random.with(0));
    if (cells.empty()) {
        tick.decline("there is no room");
        return;
    }
    const int speed = rules.units(arguments["speed"].number(), 1);
    for (const Int2 cell : cells) {
        Object object = model;
        object.at.cell = cell;
        object.velocity = model.velocity + scaled(direction_at(random.with(1).at(cell.x, cell.y).share()), speed, one);
        add(tick, object);
    }
    if (std::ssize(cells) < wanted)
        tick.warn(fmt::format("hex.scatter had room for {} of {} objects", cells.size(), wanted));
}

void remove(Tick& tick, const Rules& rules, const Value& arguments) {
    std::vector<RowId> doomed;
    Selection(rules, arguments).for_each(tick, [&](RowId id, const Object& /*object*/) { doomed.push_back(id); });
    if (doomed.empty()) tick.decline("there is no such object there");
    const auto table = tick.write(objects);
    for (const RowId id : doomed) {
        tick.book(placed_mass, -table.find(id)->mass);
        table.erase(id);
    }
}

void cast(Tick& tick, const Rules& rules, const Value& arguments) {
    if (tick.read(spells).ids().size() >= spells_max) {
        tick.decline(fmt::format("{} spells are waiting or acting already", spells_max));
        return;
    }
    const auto force = [&](const char* key) { return rules.units(arguments[key].number() * grams_per_kilogram, 2); };
    tick.write(spells).insert(
        {.at = rules.position_of(arguments["at"]),
         .heading = direction_at((arguments["heading"].number() / degrees_per_turn).fixed()),
         .push = force("push"),
         .swirl = force("swirl"),
         .thrust = force("thrust"),
         .shape = index_in(shape_names(), arguments["shape"]),
         .radius = rules.units(arguments["radius"].number()),
         .width = rules.units(arguments["width"].number()),
         .layers = arguments.has("layer") ? 1 << layer_of(arguments["layer"]) : (1 << layer_count) - 1,
         .delay_ticks = ticks_of(arguments["delay"]),
         .ticks_left = std::max(ticks_of(arguments["duration"]), 1),
         .cast_tick = static_cast<int>(tick.number())});
}

Decimal top_speed(const Rules& rules) {
    return rules.metres(std::int64_t{speed_max} * ticks_per_second);
}

std::vector<Parameter> object_parameters(const Rules& rules, std::initializer_list<Parameter> more) {
    const Decimal limit = rules.cell * 10;
    std::vector<Parameter> parameters{
        rules.type_parameter("type", "what kind of object"),
        mass_parameter("in place of the type's").optional(),
        Parameter::numbers("velocity", 2, -limit, limit, "m/s", "east and north").otherwise(Value::list({0, 0})),
    };
    parameters.insert(parameters.end(), more);
    return parameters;
}

std::vector<Parameter> spell_parameters(const Rules& rules) {
    const auto force = [](const char* name, const char* about) {
        return Parameter::number(name, -force_max_newtons, force_max_newtons, "N", about).otherwise(0).usually(-30, 30);
    };
    return {
        rules.position_parameter("the centre, or where a beam or a cone begins"),
        Parameter::choice("shape", shape_names(), "where it acts; a cone is a quarter of a disc").otherwise("disc"),
        rules.radius_parameter("radius", "how far it reaches"),
        rules.radius_parameter("width", "of a ring or a beam").otherwise(rules.cell * 2),
        Parameter::number("heading", -degrees_per_turn, degrees_per_turn, "degrees", "anticlockwise from east")
            .otherwise(0),
        force("push", "on each object, away from `at`"),
        force("swirl", "on each object, anticlockwise about `at`"),
        force("thrust", "on each object, along the heading"),
        time_parameter("delay", "before it acts").otherwise(0),
        time_parameter("duration", "how long it acts; at least one tick").otherwise(0),
        layer_parameter("only this layer").optional(),
    };
}

}  // namespace

void declare_commands(Setup& setup, const Rules& rules) {
    const auto declare = [&](const char* name, const char* about, const std::vector<Parameter>& parameters,
                             auto apply) {
        setup.command(
            {.name = name,
             .about = about,
             .parameters = parameters,
             .apply = [&rules, apply](Tick& tick, const Value& arguments) { apply(tick, rules, arguments); }});
    };
    declare("hex.place", "Puts one object in a free hex",
            object_parameters(rules, {rules.position_parameter("axial coordinates; fractions give an offset")}), place);
    declare("hex.scatter", "Puts objects in random hexes, none next to another",
            object_parameters(
                rules,
                {Parameter::integer("count", 1, objects_max, "", "how many").usually(1, 20),
                 rules.position_parameter("the centre of a disc; by default, anywhere").optional(),
                 rules.radius_parameter("radius", "of the disc about `at`").optional(),
                 Parameter::number("speed", 0, top_speed(rules), "m/s", "added in a random direction").otherwise(0)}),
            scatter);
    declare("hex.remove", "Takes away the objects of a hex or a disc", Selection::parameters(rules, true), remove);
    declare("hex.spell", "Applies a force within a shape, after a delay", spell_parameters(rules), cast);
}

}  // namespace retick::hex
