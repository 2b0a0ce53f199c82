#include "sim/systems/terrain/scenery.hpp"

#include <fmt/core.h>

namespace retick::terrain {
namespace {

constexpr std::size_t list_items_max = 256;
/// At the finest voxels this is 2,000 of them, which keeps a prop's sums within 16.16.
constexpr int prop_side_max_m = 10;

/// Reads each entry of a data table with `read(checked entry, what to call it in errors)`.
template <class Entry, class Read>
Named<Entry> read_table(Setup& setup, std::string_view table_name, const std::vector<Parameter>& parameters,
                        Read read) {
    Named<Entry> named;
    const Value& table = setup.data(table_name);
    for (const std::string& name : table.keys()) {
        const std::string what = fmt::format("[{}.{}]", table_name, name);
        named.names.push_back(name);
        named.entries.push_back(read(setup.check(table[name], parameters, what), what));
    }
    return named;
}

std::span<const Value> list_of(const Value& entry, std::string_view key, std::string_view what) {
    const Value& list = entry[key];
    if (list.type() != Value::Type::list || list.items().empty() || list.items().size() > list_items_max) {
        list.refuse(fmt::format("{}: {}: give a list of 1 to {} entries", what, key, list_items_max));
    }
    return list.items();
}

Palette read_palette(const Value& entry, std::string_view what) {
    Palette palette;
    for (const Value& item : list_of(entry, "colours", what)) palette.colours.push_back(painted | colour_of(item));
    return palette;
}

Strata read_strata(Setup& setup, const Value& entry, std::string_view what) {
    const auto& materials = setup.shared<Materials>();
    const std::vector<Parameter> parameters{
        materials.parameter("material", "the rock"),
        Parameter::number("thickness", "0.01", 100, "", "its thickness beside that of the other bands").otherwise(1)};
    Strata strata;
    Fixed total;
    for (const Value& item : list_of(entry, "bands", what)) {
        const Value band = setup.check(item, parameters, what);
        total += band["thickness"].fixed();
        strata.push_back({materials.named(band["material"]).id, total});
    }
    for (Band& band : strata) band.level = band.level / total;
    return strata;
}

PropPart read_part(Setup& setup, const Value& item, const Named<Palette>& palettes, std::string_view what) {
    const auto& materials = setup.shared<Materials>();
    // In the order of PropPart::Shape.
    const std::vector<std::string> shapes{"box", "ellipsoid", "column", "beam"};
    const Value part = setup.check(
        item,
        {Parameter::choice("shape", shapes, "a column is an upright cylinder, and a beam one that lies along x"),
         Parameter::numbers("size", 3, 0, prop_side_max_m, "m", "its extent along x, y and z"),
         Parameter::numbers("at", 3, -prop_side_max_m, prop_side_max_m, "m", "its middle, from the prop's foot")
             .otherwise(Int3{}),
         materials.parameter("material", "what it is made of; air carves the parts before it"),
         materials.parameter("top", "what grows in patches on its upper side").otherwise("air"),
         palettes.parameter("palette", "its colours; by default the material's").optional(),
         Parameter::number("roughness", 0, "0.5", "", "how far noise moves its surface, as a share").otherwise(0)},
        what);
    const auto in_voxels = [&](const Value& metres) {
        const auto axis = [&](std::size_t index) { return setup.world().voxels(metres.items()[index].number()); };
        return Vec3{axis(0), axis(1), axis(2)};
    };
    PropPart read{
        .shape = static_cast<PropPart::Shape>(std::ranges::find(shapes, part["shape"].text()) - shapes.begin()),
        .centre = in_voxels(part["at"]),
        .half_size = in_voxels(part["size"]) / 2,
        .roughness = part["roughness"].fixed(),
        .material = materials.named(part["material"]).id,
        .top = materials.named(part["top"]).id};
    if (part.has("palette")) read.palette = palettes[part["palette"].text()];
    return read;
}

}  // namespace

std::uint32_t Palette::at(Fixed share) const {
    const int count = static_cast<int>(colours.size());
    return colours[std::clamp((share * count).floor(), 0, count - 1)];
}

Scenery::Scenery(Setup& setup)
    : palettes(read_table<Palette>(setup, "palettes", {Parameter::any("colours", "a list of colours")}, read_palette)),
      strata(read_table<Strata>(
          setup, "strata", {Parameter::any("bands", "the layers of rock, from the lowest up")},
          [&](const Value& entry, std::string_view what) { return read_strata(setup, entry, what); })),
      props(read_table<Prop>(
          setup, "props",
          {Parameter::any("parts", "the solids that it is made of"),
           Parameter::number("variety", 0, "0.75", "", "the share by which one may be larger or smaller").otherwise(0)},
          [&](const Value& entry, std::string_view what) {
              Prop prop{.variety = entry["variety"].fixed()};
              for (const Value& item : list_of(entry, "parts", what)) {
                  prop.parts.push_back(read_part(setup, item, palettes, what));
              }
              return prop;
          })) {}

}  // namespace retick::terrain
