#include "sim/space/materials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "sim/engine/data/likeness.hpp"
#include "sim/engine/data/parameter.hpp"

namespace retick {
namespace {

template <class Enum>
Enum chosen(const Value& entry, const Parameter& choice) {
    return static_cast<Enum>(std::ranges::find(choice.choices, entry[choice.name].text()) - choice.choices.begin());
}

}  // namespace

Materials::Materials(Setup& setup) {
    const Parameter form =
        Parameter::choice("form", {"cube", "glass", "blade", "leaf", "twig"}, "how a voxel is drawn").otherwise("cube");
    const Parameter pattern = Parameter::choice("pattern", {"none", "lines", "crosshatch", "dots", "stripes"},
                                                "its detail in the sandbox style")
                                  .otherwise("none");
    const std::vector<Parameter> parameters{
        Parameter::integer("id", 0, id_count - 1, "", "the permanent id; 128 and up are free for your own"),
        likeness::parameter("material"),
        Parameter::colour("colour", "the colour in frames"),
        Parameter::number("grain", 0, 1, "", "how much the brightness differs between voxels").otherwise("0.1"),
        Parameter::flag("solid", "whether it stops water and things that move").otherwise(true),
        form,
        pattern,
        Parameter::number("sheen", 0, 1, "", "how much of the sky it mirrors when dry").otherwise(0),
        Parameter::number("translucency", 0, 1, "", "how much it glows with the sun behind it").otherwise(0),
        Parameter::number("glow", 0, 4, "", "the light of its own colour that it gives off").otherwise(0),
    };
    const Value& table = setup.data("materials");
    for (const std::string& name : table.keys()) {
        const std::string what = fmt::format("[materials.{}]", name);
        const Value entry = setup.check(likeness::inherited(table, name, "material", what), parameters, what);
        if (entry.has("like")) lineages_.push_back(likeness::lineage(table, name, "material", what));
        const auto id = static_cast<MaterialId>(entry["id"].integer());
        if (!by_id_[id].name.empty()) {
            entry["id"].refuse(fmt::format("the materials {} and {} both have id {}; give one an unused id from 128 up",
                                           by_id_[id].name, name, id));
        }
        by_id_[id] = {name, id, colour_of(entry["colour"]), entry["grain"].fixed(), entry["solid"].flag()};
        by_id_[id].look = {chosen<MaterialLook::Form>(entry, form), chosen<MaterialLook::Pattern>(entry, pattern),
                           entry["sheen"].fixed(), entry["translucency"].fixed(), entry["glow"].fixed()};
        solid_[id] = by_id_[id].solid;
    }
    if (by_id_[air].name != "air" || solid_[air]) table["air"].refuse("air must keep id 0 and cannot be solid");
    for (const MaterialInfo& material : by_id_) {
        if (!material.name.empty()) names_.push_back(material.name);
    }
}

const MaterialInfo& Materials::named(const Value& name) const {
    return *std::ranges::find(by_id_, choose(name, names_, "material"), &MaterialInfo::name);
}

Materials::Set Materials::all_like(const Value& name) const {
    const MaterialInfo& base = named(name);
    Set set;
    set.set(base.id);
    for (const std::vector<std::string>& names : lineages_) {
        if (std::ranges::count(names, base.name) > 0) set.set(named(names.front()).id);
    }
    return set;
}

Value Materials::with_likenesses(const Value& table) const {
    if (table.type() != Value::Type::table) return table;
    Value whole = table;
    for (const std::vector<std::string>& names : lineages_) {
        Value entry;
        for (const std::string& name : std::views::reverse(names)) {
            if (table.has(name)) entry.merge(table[name]);
        }
        if (!entry.is_none()) whole.set(names.front(), entry);
    }
    return whole;
}

Parameter Materials::parameter(std::string name, std::string about) const {
    return Parameter::choice(std::move(name), names_, std::move(about));
}

}  // namespace retick
