#include "sim/systems/plants/species.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "sim/engine/data/likeness.hpp"

namespace retick::plants {
namespace {

Parameter share(const char* name, Decimal min, Decimal max, const char* fallback, const char* about) {
    return Parameter::number(name, min, max, "", about).otherwise(fallback);
}

std::vector<Parameter> species_parameters(const Materials& materials) {
    return {
        Parameter::integer("id", 1, 255, "", "the permanent id; 128 and up are free for your own"),
        likeness::parameter("species"),
        Parameter::choice("habit", {"colonising", "tiered"}, "the rule that it branches by").otherwise("colonising"),
        Parameter::number("height", "0.01", 200, "m", "the height of an average tree"),
        share("trunk_radius", 0, "0.1", "0.03", "the trunk's radius over the height"),
        share("leader", 0, 1, "0.4", "how far up the trunk runs unbroken"),
        share("crookedness", 0, "0.2", "0.04", "how far the trunk wanders, over the height"),
        share("crown_base", 0, "0.9", "0.3", "how far up the crown begins"),
        share("crown_radius", "0.05", "0.6", "0.35", "the crown's radius over the height"),
        share("droop", -1, 1, "0", "how much branches hang; below 0 they reach up"),
        Parameter::integer("attractors", 1, 4000, "", "the points that branches grow towards").otherwise(800),
        Parameter::integer("tiers", 1, 40, "", "the rings of branches of a tiered tree").otherwise(10),
        share("cluster_radius", 0, "0.08", "0.04", "the radius of a cluster of leaves over the height"),
        share("cluster_height", "0.2", 2, "0.6", "a cluster's height over its width"),
        share("leaf_density", 0, 1, "0.55", "the share of a cluster's heart that is leaves"),
        Parameter::any("palettes", "lists of three colours, dark to light; each tree takes one"),
        Parameter::flag("deciduous", "whether it sheds its leaves for the winter").otherwise(false),
        Parameter::any("summer_palette", "three colours that a deciduous tree wears until autumn").optional(),
        Parameter::number("years", "0.1", 1000, "", "how long a seedling takes to reach its height").otherwise(5),
        Parameter::integer("seeds", 0, 1000, "", "how many a grown tree drops in a year").otherwise(8),
        materials.parameter("wood", "what the trunk and limbs are made of").otherwise("wood"),
        materials.parameter("twig", "what the thinnest branches are made of").otherwise("twig"),
        materials.parameter("foliage", "what the leaves are made of").otherwise("leaves"),
        share("bark_marks", 0, 1, "0", "the share of the bark that has dark marks"),
    };
}

Palette read_palette(Setup& setup, const Value& list, const char* key, const std::string& what,
                     const std::string& mend) {
    Palette palette{};
    if (list.type() != Value::Type::list || list.items().size() != palette.size()) list.refuse(mend);
    for (std::size_t shade = 0; shade < palette.size(); ++shade) {
        const Value alone = Value::table({{key, list.items()[shade]}});
        palette[shade] = colour_of(setup.check(alone, {Parameter::colour(key, "a shade")}, what)[key]);
    }
    return palette;
}

std::vector<Palette> read_palettes(Setup& setup, const Value& lists, const std::string& what) {
    const std::string mend =
        what + R"(: palettes: give lists of three colours, as in [["#305020", "#407030", "#609040"]])";
    if (lists.type() != Value::Type::list || lists.items().empty()) lists.refuse(mend);
    std::vector<Palette> palettes;
    for (const Value& list : lists.items()) palettes.push_back(read_palette(setup, list, "palettes", what, mend));
    return palettes;
}

std::optional<Palette> read_summer_palette(Setup& setup, const Value& entry, const std::string& what) {
    if (!entry.has("summer_palette")) return std::nullopt;
    return read_palette(setup, entry["summer_palette"], "summer_palette", what,
                        what + R"(: summer_palette: give three colours, as in ["#305020", "#407030", "#609040"])");
}

Species read_species(Setup& setup, const std::string& name, const Value& all) {
    const auto& materials = setup.shared<Materials>();
    const std::string what = fmt::format("[plants.species.{}]", name);
    const Value entry =
        setup.check(likeness::inherited(all, name, "species", what), species_parameters(materials), what);
    const auto material = [&](const char* key) {
        const MaterialId id = materials.named(entry[key]).id;
        if (id == air) entry[key].refuse(fmt::format("{}: {}: a tree cannot be made of air", what, key));
        return id;
    };
    return {.name = name,
            .id = entry["id"].int32(),
            .habit = entry["habit"].text() == "tiered" ? Habit::tiered : Habit::colonising,
            .height_m = entry["height"].number(),
            .trunk_radius = entry["trunk_radius"].fixed(),
            .leader = entry["leader"].fixed(),
            .crookedness = entry["crookedness"].fixed(),
            .crown_base = entry["crown_base"].fixed(),
            .crown_radius = entry["crown_radius"].fixed(),
            .droop = entry["droop"].fixed(),
            .attractors = entry["attractors"].int32(),
            .tiers = entry["tiers"].int32(),
            .cluster_radius = entry["cluster_radius"].fixed(),
            .cluster_height = entry["cluster_height"].fixed(),
            .leaf_density = entry["leaf_density"].fixed(),
            .palettes = read_palettes(setup, entry["palettes"], what),
            .is_deciduous = entry["deciduous"].flag(),
            .summer_palette = read_summer_palette(setup, entry, what),
            .years = entry["years"].number(),
            .seeds = entry["seeds"].int32(),
            .wood = material("wood"),
            .twig = material("twig"),
            .foliage = material("foliage"),
            .bark_marks = entry["bark_marks"].fixed()};
}

}  // namespace

Flora::Flora(Setup& setup) {
    const auto& materials = setup.shared<Materials>();
    const Value data = setup.check(setup.data("plants"),
                                   {Parameter::any("species", "the kinds of tree, by name"),
                                    Parameter::any("porosity", "how fast water soaks in, by material")},
                                   "[plants]");
    for (const std::string& name : data["species"].keys()) {
        Species read = read_species(setup, name, data["species"]);
        if (const Species* other = find(read.id)) {
            data["species"][name]["id"].refuse(
                fmt::format("the species {} and {} both have id {}; give one an unused id from 128 up", other->name,
                            name, read.id));
        }
        species_.push_back(std::move(read));
    }
    std::ranges::stable_sort(species_, {}, &Species::id);

    std::vector<Parameter> rates;
    for (const std::string& name : materials.names())
        rates.push_back(Parameter::number(name, 0, 100, "", "how fast water soaks in, beside soil").otherwise(0));
    const Value porosities = setup.check(materials.with_likenesses(data["porosity"]), rates, "[plants.porosity]");
    for (const std::string& name : materials.names()) porosity_[materials.named(name).id] = porosities[name].fixed();
    herbs_ = materials.all_like("grass") | materials.all_like("flowers");
}

const Species* Flora::find(int id) const {
    const auto found = std::ranges::find(species_, id, &Species::id);
    return found == species_.end() ? nullptr : &*found;
}

const Species& Flora::named(const Value& name) const {
    return *std::ranges::find(species_, name.text(), &Species::name);
}

Parameter Flora::parameter(std::string about) const {
    std::vector<std::string> names(species_.size());
    std::ranges::transform(species_, names.begin(), &Species::name);
    return Parameter::choice("species", std::move(names), std::move(about));
}

}  // namespace retick::plants
