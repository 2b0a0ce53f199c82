#include "sim/systems/motion/kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/systems/motion/fields.hpp"

namespace retick::motion {
namespace {

constexpr int thousand = 1000;
constexpr int capacity_max = 1'000'000'000;
const std::vector<std::string> matter_names{"solid", "liquid", "gas"};
const std::vector<std::string> form_names{"block", "crate", "figure", "ball", "cloud"};

template <class Enum>
Enum chosen(const std::vector<std::string>& names, const Value& name) {
    return static_cast<Enum>(std::ranges::find(names, name.text()) - names.begin());
}

std::vector<Parameter> kind_parameters(const Materials& materials) {
    const auto speed = [](const char* name, const char* about, const char* fallback) {
        return Parameter::number(name, 0, speed_max, "m/s", about).otherwise(fallback);
    };
    return {
        Parameter::integer("id", 1, 255, "", "the permanent id; 128 and up are free for your own"),
        Parameter::choice("state", matter_names, "its state of matter").otherwise("solid"),
        Parameter::numbers("size", 3, "0.01", 8, "m", "its size: east, north and up"),
        Parameter::number("mass", "0.001", 1'000'000, "kg", "its mass"),
        Parameter::number("density", 0, 64, "", "beside that of water; 0 if it fills its box").otherwise(0),
        materials.parameter("material", "what it is made of, by which it burns").otherwise("air"),
        Parameter::number("max_force", 0, force_max_n, "N", "the most that it can exert").otherwise(0),
        speed("max_speed", "its greatest speed; for a solid or a liquid, on the level", "20"),
        speed("swim_speed", "its greatest speed under water, by its own force", "1"),
        speed("min_speed", "the speed below which it stops, unless it is driven", "0.01"),
        speed("jump_speed", "how fast it leaves the ground", "0"),
        Parameter::number("step_height", 0, 8, "m", "the highest ledge that it steps on to").otherwise(0),
        Parameter::number("energy", 0, 1'000'000'000, "J", "what it starts with").otherwise(thousand),
        Parameter::flag("can_stack", "whether others can stand on it").otherwise(true),
        Parameter::number("capacity", -1, capacity_max, "kg", "the load that it bears; -1 for any").otherwise(-1),
        Parameter::choice("form", form_names, "its shape in frames").otherwise("block"),
        Parameter::colour("colour", "its colour in frames").otherwise("#b0b0b0"),
    };
}

/// A capacity in kilograms for each unit of `area`, as grams.
std::int64_t read_capacity(const Value& capacity, Decimal area, const std::string& what) {
    if (capacity.number() == -1) return unlimited;
    if (capacity.number() < 0) capacity.refuse(what + ": a capacity cannot be negative; give 0 or more, or -1 for any");
    return (capacity.number() * area).scaled(thousand);
}

Kind read_kind(Setup& setup, const std::string& name, const Value& table) {
    const World& world = setup.world();
    const std::string what = fmt::format("[motion.kinds.{}]", name);
    const auto& materials = setup.shared<Materials>();
    const Value entry = setup.check(table, kind_parameters(materials), what);
    const auto side = [&](std::size_t axis) { return world.voxels(entry["size"].items()[axis].number() / 2) * 2; };
    return {.name = name,
            .id = entry["id"].int32(),
            .matter = chosen<Matter>(matter_names, entry["state"]),
            .size = {side(0), side(1), side(2)},
            .mass_g = entry["mass"].number().scaled(thousand),
            .density = entry["density"].fixed(),
            .material = materials.named(entry["material"]).id,
            .force_max_mn = entry["max_force"].number().scaled(thousand),
            .max_speed = entry["max_speed"].fixed(),
            .swim_speed = std::min(entry["swim_speed"].fixed(), entry["max_speed"].fixed()),
            .min_speed = entry["min_speed"].fixed(),
            .jump_speed = entry["jump_speed"].fixed(),
            .step_height = world.voxels(entry["step_height"].number()),
            .energy = entry["energy"].number().scaled(energy_units),
            .can_stack = entry["can_stack"].flag(),
            .capacity_g = read_capacity(entry["capacity"], 1, what),
            .form = chosen<Form>(form_names, entry["form"]),
            .colour = colour_of(entry["colour"])};
}

/// The table of capacities, with one for each material of `[motion.remains]` that has none of its own.
Value with_remains(Setup& setup, const Value& data) {
    const auto& materials = setup.shared<Materials>();
    const Value listed = materials.with_likenesses(data["capacity"]);
    Value all = data.has("capacity") ? data["capacity"] : Value::table();
    for (const std::string& name : data["remains"].keys()) {
        const Value entry = setup.check(data["remains"][name],
                                        {Parameter::any("of", "a list of the materials that it is left of"),
                                         Parameter::number("share", 0, 1, "", "of what the weakest of them bears")},
                                        fmt::format("[motion.remains.{}]", name));
        if (listed.has(name)) continue;
        for (const Value& source : entry["of"].items()) {
            const Value& capacity = listed[materials.named(source).name];
            if (capacity.is_none() || capacity.number() < 0) continue;
            const Decimal left = capacity.number() * entry["share"].number();
            if (!all.has(name) || left < all[name].number()) all.set(name, left);
        }
    }
    return all;
}

}  // namespace

Kinds::Kinds(Setup& setup) {
    const Value data =
        setup.check(setup.data("motion"),
                    {Parameter::any("kinds", "the kinds of entity, by name").optional(),
                     Parameter::any("capacity", "the load that terrain bears, by material").optional(),
                     Parameter::any("remains", "the materials that bear a share of what others do").optional()},
                    "[motion]");
    for (const std::string& name : data["kinds"].keys()) {
        Kind kind = read_kind(setup, name, data["kinds"][name]);
        if (const auto twin = std::ranges::find(kinds_, kind.id, &Kind::id); twin != kinds_.end()) {
            data["kinds"][name]["id"].refuse(fmt::format(
                "the kinds {} and {} share the id {}; give one an unused id from 128 up", twin->name, name, kind.id));
        }
        kinds_.push_back(std::move(kind));
    }
    std::ranges::stable_sort(kinds_, {}, &Kind::id);

    const auto& materials = setup.shared<Materials>();
    std::vector<Parameter> keys;
    for (const std::string& name : materials.names())
        keys.push_back(Parameter::number(name, -1, capacity_max, "kg/m²", "the load that it bears").otherwise(-1));
    const std::string what = "[motion.capacity]";
    const Value capacities = setup.check(materials.with_likenesses(with_remains(setup, data)), keys, what);
    const Decimal face = setup.world().voxel * setup.world().voxel;
    capacity_g_.fill(unlimited);
    for (const std::string& name : materials.names())
        capacity_g_[materials.named(name).id] = read_capacity(capacities[name], face, what);
}

const Kind& Kinds::operator[](int id) const {
    const auto found = std::ranges::find(kinds_, id, &Kind::id);
    return found == kinds_.end() ? kinds_.front() : *found;
}

const Kind& Kinds::named(const Value& name) const {
    return *std::ranges::find(kinds_, name.text(), &Kind::name);
}

Parameter Kinds::parameter(std::string about) const {
    std::vector<std::string> names;
    names.reserve(kinds_.size());
    for (const Kind& kind : kinds_) names.push_back(kind.name);
    return Parameter::choice("kind", std::move(names), std::move(about));
}

}  // namespace retick::motion
