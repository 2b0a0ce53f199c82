#include "sim/systems/hex/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/parameter.hpp"
#include "sim/engine/data/text.hpp"

namespace retick::hex {
namespace {

constexpr int side_min = 8;
constexpr int side_max = 2048;
/// In cells a second squared. Beyond it, the oscillation of a crowd is too fast for a tick.
constexpr int acceleration_max = 400;
/// With the limit on spells, it keeps a body's loops within the turns that every device allows.
constexpr std::size_t reactions_max = 128;
constexpr int marks_max = 31;
constexpr const char* nothing = "nothing";

const std::vector<std::string>& layer_names() {
    static const std::vector<std::string> names{"ground", "object", "air"};
    return names;
}

int share_per_tick(const Value& per_second) {
    return static_cast<int>(per_second.number().scaled(one, ticks_per_second));
}

Int2 read_size(Setup& setup) {
    const Int3 size = setup
                          .setting(Parameter::numbers("size", 2, side_min, side_max, "cells", "the cells along q and r")
                                       .otherwise(Value::list({32, 24})))
                          .point();
    return {size.x, size.y};
}

/// Refuses the keys that a trigger needs and lacks, or has and would ignore.
void check_keys(const Value& entry, const std::string& name, int trigger) {
    const auto require = [&](const char* key, bool needed, bool allowed) {
        if (entry.has(key) ? allowed : !needed) return;
        (entry.has(key) ? entry[key] : entry)
            .refuse(fmt::format("[hex.reactions.{}]: a reaction on {} {} \"{}\"", name, entry["on"].to_string(),
                                needed ? "needs the key" : "has no use for the key", key));
    };
    require("with", trigger != on_timer, trigger != on_timer);
    require("after", trigger == on_timer, trigger != on_merge);
    require("count", false, trigger == on_neighbours);
}

}  // namespace

Rules::Rules(Setup& setup)
    : size(read_size(setup)),
      cell(setup.setting(Parameter::number("cell", "0.25", 4, "m", "a cell from corner to corner").otherwise(1))
               .number()),
      stiffness(units(setup
                          .setting(Parameter::number("stiffness", 0, cell * acceleration_max, "m/s²",
                                                     "how hard two objects that nearly touch are driven apart")
                                       .otherwise(cell * 150))
                          .number(),
                      2)),
      damping(share_per_tick(
          setup.setting(Parameter::number("damping", 0, 30, "1/s", "share of speed lost per second").otherwise(0)))) {
    const Value place = setup.setting(
        Parameter::box("board", "where the board lies; by default above all of the world's terrain").optional());
    if (!place.is_none()) board = place.box();
    const Value data = setup.check(setup.data("hex"),
                                   {Parameter::any("types", "the types of object, by name"),
                                    Parameter::any("reactions", "the reactions, by name")},
                                   "[hex]");
    read_types(setup, data["types"]);
    for (const std::string& name : data["reactions"].keys()) read_reaction(setup, name, data["reactions"][name]);
}

void Rules::read_types(Setup& setup, const Value& table) {
    const std::vector<std::string> forms{"pad", "ball", "crystal", "flame", "puff"};
    const std::vector<Parameter> parameters{
        Parameter::integer("id", 1, type_count - 1, "", "the permanent id; 128 and up are free for your own"),
        layer_parameter("where it lives"),
        mass_parameter("of a new object"),
        Parameter::number("cohesion", 0, 100, "m/s²", "how hard two of this type pull together").otherwise(0),
        Parameter::number("viscosity", 0, 15, "1/s", "share of their closing speed lost per second").otherwise(0),
        Parameter::colour("colour", "the colour in frames"),
        Parameter::choice("form", forms, "the shape in frames").otherwise("ball"),
        Parameter::number("glow", 0, 4, "", "extra brightness in frames").otherwise(0),
    };
    for (const std::string& name : table.keys()) {
        const Value entry = setup.check(table[name], parameters, fmt::format("[hex.types.{}]", name));
        const int id = entry["id"].int32();
        if (lower_case(name) == nothing) entry.refuse("a type cannot be named \"nothing\"; rename it");
        if (const auto taken = std::ranges::find(type_ids_, id); taken != type_ids_.end()) {
            entry["id"].refuse(fmt::format("the hex types {} and {} both have id {}; give one an unused id from 128 up",
                                           type_names_[taken - type_ids_.begin()], name, id));
        }
        type_names_.push_back(name);
        type_ids_.push_back(id);
        types[id] = {.layer = layer_of(entry["layer"]),
                     .mass = static_cast<int>(entry["mass"].number().scaled(grams_per_kilogram)),
                     .cohesion = units(entry["cohesion"].number(), 2),
                     .viscosity = share_per_tick(entry["viscosity"]),
                     .mark = 0};
        looks[id] = {colour_of(entry["colour"]), static_cast<Form>(index_in(forms, entry["form"])),
                     entry["glow"].fixed()};
    }
}

void Rules::read_reaction(Setup& setup, const std::string& name, const Value& table) {
    const std::vector<std::string> triggers{"merge", "neighbours", "timer"};
    Parameter into = type_parameter("into", "what it becomes, or \"nothing\"");
    into.choices.emplace_back(nothing);
    // The checker would name the key in its error, and not the kind of thing that is unknown.
    for (const std::string_view key : {"of", "with", "into"}) {
        if (table.has(key)) choose(table[key], key == "into" ? into.choices : type_names_, "hex type");
    }
    const Value entry = setup.check(
        table,
        {Parameter::choice("on", triggers, "what sets it off"), type_parameter("of", "the type that reacts"),
         type_parameter("with", "the type that it meets").optional(), into,
         Parameter::integer("count", 1, first_ring_end, "", "how many neighbours it takes").optional(),
         time_parameter("after", "the age of the object, or of the neighbours").optional(),
         Parameter::number("keeps", 0, 1, "", "the share of its mass that is left").otherwise(1),
         Parameter::flag("fresh", "whether it takes the mass of a new object instead").otherwise(false),
         Parameter::flag("enabled", "whether it happens at all").otherwise(true)},
        fmt::format("[hex.reactions.{}]", name));
    const int trigger = index_in(triggers, entry["on"]);
    check_keys(entry, name, trigger);
    if (!entry["enabled"].flag()) return;

    const int product = entry["into"].text() == nothing ? no_type : type_of(entry["into"]);
    const bool fresh = entry["fresh"].flag();
    const Reaction reaction{.trigger = trigger,
                            .type = type_of(entry["of"]),
                            .partner = entry.has("with") ? type_of(entry["with"]) : no_type,
                            .count = entry.has("count") ? entry["count"].int32() : 1,
                            .after_ticks = entry.has("after") ? ticks_of(entry["after"]) : 0,
                            .product = product,
                            .keeps = fresh ? 0 : entry["keeps"].fixed().raw,
                            .fresh_mass = fresh ? types[product].mass : 0};
    const auto require_same_layer = [&](const char* key, int type, const char* reason) {
        if (type == no_type || types[type].layer == types[reaction.type].layer) return;
        entry[key].refuse(fmt::format(
            "[hex.reactions.{}]: {} and {} are in different layers, and {}; name a type of the {} layer", name,
            entry["of"].text(), entry[key].text(), reason, layer_names()[types[reaction.type].layer]));
    };
    require_same_layer("into", product, "an object keeps its layer");
    if (trigger == on_merge) {
        require_same_layer("with", reaction.partner, "so never merge");
        add_merging(reaction, entry);
    } else {
        reactions.push_back(reaction);
    }
    if (reactions.size() > reactions_max) {
        entry.refuse(fmt::format(
            "there are more than {} hex reactions, with those on merging counted twice; remove some", reactions_max));
    }
}

void Rules::add_merging(Reaction reaction, const Value& entry) {
    for (int side = 0; side < 2; ++side) {
        std::swap(reaction.type, reaction.partner);
        reactions.push_back(reaction);
        if (types[reaction.type].mark != 0) continue;
        if (marks_ == marks_max)
            entry.refuse(fmt::format("more than {} hex types react on merging; use fewer", marks_max));
        types[reaction.type].mark = 1 << marks_++;
    }
}

int Rules::type_of(const Value& name) const {
    return type_ids_[index_in(type_names_, name)];
}

Parameter Rules::type_parameter(std::string name, std::string about) const {
    return Parameter::choice(std::move(name), type_names_, std::move(about));
}

Position Rules::position_of(const Value& axial) const {
    const Vec3 given{axial.items()[0].fixed(), axial.items()[1].fixed(), {}};
    const Int2 whole(given.x.round(), given.y.round());
    const Int2 part(given.x.raw - whole.x * one, given.y.raw - whole.y * one);
    const Position near{.offset = Int2(scaled(2 * part.x + part.y, half_column, one), scaled(part.y, row_height, one)),
                        .cell = wrapped(Int2(whole.x % size.x, whole.y % size.y), size)};
    return recentred(near, size);
}

Parameter Rules::position_parameter(std::string about) const {
    return Parameter::numbers("at", 2, -side_max, side_max, "cells", std::move(about))
        .usually(0, std::max(size.x, size.y));
}

Parameter Rules::radius_parameter(std::string name, std::string about) const {
    const int cells_max = std::min(size.x, size.y) * 3 / 8 - 1;
    return Parameter::number(std::move(name), 0, cell * cells_max, "m", std::move(about))
        .usually(cell, cell * std::min(cells_max, 12));
}

int Rules::units(Decimal amount, int per_second_power) const {
    int ticks = 1;
    for (int power = 0; power < per_second_power; ++power) ticks *= ticks_per_second;
    return static_cast<int>((amount / cell).scaled(one, ticks));
}

int layer_of(const Value& name) {
    return index_in(layer_names(), name);
}

Parameter layer_parameter(std::string about) {
    return Parameter::choice("layer", layer_names(), std::move(about));
}

Parameter mass_parameter(std::string about) {
    return Parameter::number("mass", "0.001", 1000, "kg", std::move(about)).usually("0.1", 10);
}

Parameter time_parameter(std::string name, std::string about) {
    constexpr int day_s = 86400;
    return Parameter::number(std::move(name), 0, day_s, "s", std::move(about)).usually(0, 2);
}

int ticks_of(const Value& seconds) {
    return static_cast<int>(seconds.number().scaled(ticks_per_second));
}

int index_in(const std::vector<std::string>& choices, const Value& name) {
    return static_cast<int>(std::ranges::find(choices, name.text()) - choices.begin());
}

}  // namespace retick::hex
