#include "sim/systems/animals/species.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/likeness.hpp"
#include "sim/space/materials.hpp"
#include "sim/systems/animals/geometry.hpp"

namespace retick::animals {
namespace {

// In voxels. They keep the arithmetic in range and the work bounded, whatever the size of a voxel.
constexpr int length_max = 2048;
constexpr int speed_max = 4;
constexpr int clearance_max = 64;
constexpr int scale_max = 4;

constexpr std::size_t colours_max = 255;
constexpr Fixed radians_per_turn = Fixed::ratio(710, 113);

/// In the order of their enums.
const std::vector<std::string> way_names{"walk", "fly", "swim"};
const std::vector<std::string> urge_names{"ignore", "rest", "shelter", "prowl", "roost", "leave", "rise"};

template <class Enum>
Enum enum_of(const std::vector<std::string>& names, const Value& name) {
    return static_cast<Enum>(std::ranges::find(names, name.text()) - names.begin());
}

Parameter amount(const char* name, Decimal max, const char* unit, const char* fallback, const char* about) {
    return Parameter::number(name, 0, max, unit, about).otherwise(fallback);
}

Parameter span(const char* name, const char* unit, int low, int high, const char* about) {
    return Parameter::numbers(name, 2, 0, 3600, unit, about).otherwise(Value::list({low, high}));
}

std::vector<Parameter> species_parameters(const Materials& materials) {
    return {
        Parameter::integer("id", 1, 255, "", "the permanent id; 128 and up are free for your own"),
        likeness::parameter("species"),
        Parameter::choice("moves", way_names, "its way of moving"),
        Parameter::number("voxel", "0.001", 1, "m", "the side of a voxel of its model"),
        Parameter::number("mass", "0.001", 100000, "kg", "by default it follows from the model").optional(),
        Parameter::any("parts", "its skeleton"),
        Parameter::any("coats", "tables of colours; the animals take them in turn"),
        Parameter::number("speed", "0.01", 50, "m/s", "how fast it roams"),
        Parameter::number("flee_speed", "0.01", 50, "m/s", "how fast it flees"),
        amount("acceleration", 200, "m/s²", "6", "how hard it can change its velocity"),
        amount("range", 1000, "m", "5", "how far from home it roams"),
        span("active", "s", 8, 16, "the least and most time between rests"),
        span("rest", "s", 2, 5, "the least and most time of a rest"),
        amount("sight", 50, "m", "1.5", "how far it sees its own kind"),
        amount("spacing", 50, "m", "0.5", "how near it lets them come"),
        amount("separation", 10, "", "2", "how hard it avoids those that come nearer"),
        amount("alignment", 10, "", "0", "how hard it matches their velocity"),
        amount("cohesion", 10, "", "0", "how hard it makes for their middle"),
        amount("flees_player", 100, "m", "0", "how near a player may come"),
        amount("flees_fire", 100, "m", "0", "how near fire may come"),
        amount("flees_digging", 100, "m", "0", "how near digging may come"),
        amount("flees_flood", 100, "m", "2", "how near a flood may come to a walker"),
        amount("fright", 600, "s", "1.5", "how long it flees once it is clear"),
        Parameter::choice("in_rain", urge_names, "what it does in rain").otherwise("ignore"),
        Parameter::choice("at_night", urge_names, "what it does at night").otherwise("ignore"),
        amount("stride", 20, "m", "0.4", "how far one cycle of its legs takes it at a walk"),
        amount("step", 10, "m", "0.15", "how far it steps up, and so down"),
        amount("wade", 10, "m", "0.08", "the deepest water that it walks into"),
        amount("bob", 1, "m", "0.008", "how far its body rises and falls"),
        amount("turn_rate", 5, "turns/s", "0.5", "how fast it turns at a walk"),
        amount("spring", 6, "Hz", "2", "the natural frequency of its head; its tail's is half"),
        amount("beat", 20, "Hz", "4", "how fast its wings or tail beat"),
        amount("flutter", 10, "", "0.2", "how much it strays at random"),
        amount("glide", 1, "", "0", "the share of level flight that it glides"),
        amount("rest_effort", 1, "", "0", "how much its wings move at rest"),
        span("altitude", "m", 1, 3, "the band above home that it flies in"),
        amount("treetops", 1, "", "0", "the share of its rests that it takes on trees"),
        materials.parameter("visits", "what it looks for to rest on").optional(),
    };
}

/// Returns the names of the colours, which the first coat gives. The others need only say how they differ.
std::vector<std::string> read_coats(Setup& setup, Species& species, const Value& coats, const std::string& what) {
    const auto is_coat = [](const Value& coat) {
        return coat.type() == Value::Type::table && !coat.keys().empty() && coat.keys().size() <= colours_max;
    };
    if (coats.type() != Value::Type::list || coats.items().empty() || !std::ranges::all_of(coats.items(), is_coat))
        coats.refuse(what + R"(: coats: give a list of tables of colours, as in [{ fur = "#d9702a" }])");
    const Value& first = coats.items().front();
    std::vector<std::string> names(first.keys().begin(), first.keys().end());
    std::vector<Parameter> colours;
    for (const std::string& name : names) colours.push_back(Parameter::colour(name, "a colour"));
    for (const Value& coat : coats.items()) {
        Value whole = first;
        whole.merge(coat);
        whole = setup.check(whole, colours, what + ": coats");
        species.coats.emplace_back();
        for (const std::string& name : names) species.coats.back().push_back(colour_of(whole[name]));
    }
    return names;
}

void read_body(Setup& setup, Species& species, const Value& entry, const std::string& what) {
    const Decimal scale = entry["voxel"].number() / setup.world().voxel;
    species.scale = std::clamp<Decimal>(scale, Decimal::ratio(1, 256), scale_max).fixed();
    species.parts = read_skeleton(setup, entry["parts"], read_coats(setup, species, entry["coats"], what), what);
    Box bounds;
    for (const Part& part : species.parts) bounds = bounds.joined(part.bounds);
    species.height = species.scale * bounds.size().z;
    species.nose = species.scale * std::max(1, bounds.high.x + 1);
    // Much of a model is fur or feathers.
    constexpr int grams_per_cubic_metre = 400'000;
    std::int64_t voxels = 0;
    for (const Part& part : species.parts) voxels += std::ssize(part.voxels) - std::ranges::count(part.voxels, 0);
    const Decimal side = entry["voxel"].number();
    const Decimal grams =
        entry.has("mass") ? entry["mass"].number() * 1000 : side * grams_per_cubic_metre * side * side * voxels;
    species.mass_g = std::max<std::int64_t>(grams.scaled(1), 1);
}

void read_legs(Species& species, const Value& where, const std::string& what) {
    const std::vector<Part>& parts = species.parts;
    std::vector<Leg> legs;
    for (int index = 0; index < std::ssize(parts); ++index) {
        const Part& shin = parts[index];
        if (shin.role != Role::shin) continue;
        const Part& thigh = parts[std::max(shin.parent, 0)];
        if (thigh.role != Role::thigh || thigh.parent != 0 || thigh.side == 0 || shin.joint.z < one ||
            level(shin.joint) != level(thigh.joint) || thigh.joint.z - shin.joint.z < one) {
            where[shin.name].refuse(fmt::format(
                "{}: part {}: hang a shin from a paired thigh on the root, with the knee straight below the hip and "
                "above z = 0",
                what, shin.name));
        }
        legs.push_back({shin.parent, index, (thigh.joint - parts[0].joint) * species.scale,
                        (thigh.joint.z - shin.joint.z) * species.scale, shin.joint.z * species.scale});
    }
    std::ranges::stable_sort(legs, std::greater{}, [](const Leg& leg) { return leg.hip.x; });
    if (legs.size() != leg_count || legs.front().hip.x == legs.back().hip.x)
        where.refuse(what + ": parts: a walker needs two pairs of thighs with shins, one in front of the other");
    std::ranges::copy(legs, species.legs.begin());
}

Urge read_urge(const Value& name, Way way, const std::string& what) {
    const auto urge = enum_of<Urge>(urge_names, name);
    const Way able = urge == Urge::rise ? Way::swim : urge >= Urge::roost ? Way::fly : Way::walk;
    if (urge > Urge::rest && way != able) {
        name.refuse(fmt::format("{}: only what can {} can {}; choose another reaction, such as \"rest\"", what,
                                way_names[static_cast<std::size_t>(able)], name.text()));
    }
    return urge;
}

Spell read_spell(const Value& pair) {
    const auto ticks = [&](int index) {
        return static_cast<std::int32_t>(pair.items()[index].number().scaled(ticks_per_second));
    };
    return {std::min(ticks(0), ticks(1)), std::max(ticks(0), ticks(1))};
}

void read_numbers(Species& species, const Value& entry, const World& world) {
    const auto voxels = [&](const Value& metres) {
        return std::min<Decimal>(metres.number() / world.voxel, length_max).fixed();
    };
    const auto pace = [&](const char* key, int ticks) {
        return std::max(Fixed{1}, std::min<Decimal>(entry[key].number() / world.voxel / ticks, speed_max).fixed());
    };
    const auto per_tick = [&](const char* key) { return entry[key].fixed() / ticks_per_second; };
    for (const auto& [key, member] : {std::pair("range", &Species::range),
                                      {"sight", &Species::sight},
                                      {"spacing", &Species::spacing},
                                      {"flees_player", &Species::flees_player},
                                      {"flees_fire", &Species::flees_fire},
                                      {"flees_digging", &Species::flees_digging},
                                      {"flees_flood", &Species::flees_flood},
                                      {"stride", &Species::stride},
                                      {"wade", &Species::wade},
                                      {"bob", &Species::bob}}) {
        species.*member = voxels(entry[key]);
    }
    for (const auto& [key, member] : {std::pair("separation", &Species::separation),
                                      {"alignment", &Species::alignment},
                                      {"cohesion", &Species::cohesion},
                                      {"flutter", &Species::flutter},
                                      {"glide", &Species::glide},
                                      {"rest_effort", &Species::rest_effort},
                                      {"treetops", &Species::treetops}}) {
        species.*member = entry[key].fixed();
    }
    species.speed = pace("speed", ticks_per_second);
    species.flee_speed = std::max(species.speed, pace("flee_speed", ticks_per_second));
    species.acceleration = pace("acceleration", ticks_per_second * ticks_per_second);
    species.active = read_spell(entry["active"]);
    species.rest = read_spell(entry["rest"]);
    species.fright = static_cast<std::int32_t>(entry["fright"].number().scaled(ticks_per_second));
    // Rounded up, so that a fox can climb a voxel even in a world of large ones.
    species.step = std::min((voxels(entry["step"]) + one - Fixed{1}).floor(), clearance_max);
    species.headroom = std::clamp(species.height.round(), std::max(species.step, 1), clearance_max);
    species.turn_rate = per_tick("turn_rate");
    species.spring = per_tick("spring") * radians_per_turn;
    species.beat = per_tick("beat");
    species.altitude_low = voxels(entry["altitude"].items()[0]);
    species.altitude_high = std::max(species.altitude_low, voxels(entry["altitude"].items()[1]));
}

Species read_species(Setup& setup, const Value& all, const std::string& name) {
    const auto& materials = setup.shared<Materials>();
    const std::string what = fmt::format("[animals.species.{}]", name);
    const Value entry =
        setup.check(likeness::inherited(all, name, "species", what), species_parameters(materials), what);
    Species species;
    species.name = name;
    species.id = entry["id"].int32();
    species.way = enum_of<Way>(way_names, entry["moves"]);
    read_body(setup, species, entry, what);
    if (species.way == Way::walk) read_legs(species, entry["parts"], what);
    read_numbers(species, entry, setup.world());
    species.in_rain = read_urge(entry["in_rain"], species.way, what);
    species.at_night = read_urge(entry["at_night"], species.way, what);
    if (entry.has("visits")) species.visits = materials.all_like(entry["visits"]);
    return species;
}

}  // namespace

Fauna::Fauna(Setup& setup) {
    const Value data =
        setup.check(setup.data("animals"), {Parameter::any("species", "the kinds of animal, by name")}, "[animals]");
    const Value& all = data["species"];
    for (const std::string& name : all.keys()) {
        Species read = read_species(setup, all, name);
        if (const Species* other = find(read.id)) {
            all[name]["id"].refuse(
                fmt::format("the animals {} and {} share the id {}; give one an unused id from 128 up", other->name,
                            name, read.id));
        }
        species_.push_back(std::move(read));
    }
    std::ranges::stable_sort(species_, {}, &Species::id);
}

const Species* Fauna::find(int id) const {
    const auto found = std::ranges::find(species_, id, &Species::id);
    return found == species_.end() ? nullptr : &*found;
}

const Species& Fauna::named(const Value& name) const {
    return *std::ranges::find(species_, name.text(), &Species::name);
}

Parameter Fauna::parameter(std::string about) const {
    std::vector<std::string> names;
    for (const Species& each : species_) names.push_back(each.name);
    return Parameter::choice("species", std::move(names), std::move(about));
}

}  // namespace retick::animals
