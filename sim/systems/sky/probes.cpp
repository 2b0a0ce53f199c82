#include "sim/systems/sky/probes.hpp"

#include <functional>

#include "sim/space/materials.hpp"
#include "sim/space/media.hpp"
#include "sim/systems/sky/stores.hpp"
#include "sim/systems/water/water.hpp"

namespace retick::sky {
namespace {

/// The sum of `amount(record)` over a grid.
template <class Grid, class Amount = std::identity>
std::int64_t total_of(const View& view, const Grid& grid, Amount amount = {}) {
    using Record = typename Grid::Record;
    const Field& field = view.read(grid).field();
    std::int64_t total = 0;
    for (const ChunkId chunk : field.stored_chunks()) {
        const std::span records(reinterpret_cast<const Record*>(field.data(chunk)), field.layout().chunk_records());
        for (const Record& record : records) total += amount(record);
    }
    return total;
}

std::int64_t total_in_showers(const View& view) {
    return total_of(view, showers, [](const Shower& shower) { return std::int64_t{shower.falling} + shower.gathered; });
}

void declare_weather_probes(Setup& setup) {
    const auto add = [&](const char* name, const char* about, auto measure) {
        setup.probe({.name = name, .about = about, .measure = [measure](const View& view, const Value&) {
                         return Decimal::of(measure(view));
                     }});
    };
    add("sky.hour", "The time of day, from 0 to 24", [](const View& view) { return view.read(heavens).hour; });
    add("sky.sun", "The sun's light on open ground, from 0 to 1", sunlight);
    add("sky.temperature", "The air's temperature in the shade, in degrees C",
        [](const View& view) { return space::Media(view).air().temperature(); });
    add("sky.moon", "The moon's light above the cloud, as a share of the noon sun's",
        [](const View& view) { return view.read(heavens).moon; });
    add("sky.cloud", "The share of the sky that is covered", [](const View& view) { return view.read(weather).cloud; });
    add("sky.rain", "The rain, in cm/min", [](const View& view) { return view.read(weather).rain; });
    add("sky.wind", "The speed of the wind, in m/s", [](const View& view) { return length(view.read(weather).wind); });
    setup.probe({.name = "sky.day",
                 .about = "Whole days since the first of spring",
                 .measure = [](const View& view, const Value&) { return Decimal(view.read(heavens).day); }});
}

void declare_place_probes(Setup& setup) {
    const auto add = [&](const char* name, const char* about, Parameter place, auto measure) {
        setup.probe({.name = name,
                     .about = about,
                     .parameters = {std::move(place)},
                     .measure = [measure](const View& view, const Value& arguments) {
                         return Decimal::of(measure(view, arguments["at"].point()));
                     }});
    };
    const Parameter column = Parameter::column("at", "the column");
    add("sky.shelter", "The height at which rain lands on a column, in voxels", column,
        [](const View& view, Int3 at) { return Fixed::whole(Cover(view).height(at.x, at.y)); });
    add("sky.heat", "The heat of the surface around a column", column,
        [](const View& view, Int3 at) { return Air(view).heat_at(at.x, at.y); });
    add("sky.wetness", "How wet rain has made a voxel, from 0 to 1", Parameter::point("at", "the voxel"),
        [](const View& view, Int3 at) { return space::Media(view).air().wetness_of(at); });
}

void declare_volume_probes(Setup& setup) {
    const auto add = [&](const char* name, const std::string& about, auto total) {
        setup.probe({.name = name,
                     .about = about + ", in cubic metres of liquid",
                     .measure = [total](const View& view, const Value&) {
                         const Decimal side = view.world().voxel;
                         return Decimal::ratio(total(view), water::voxel_units) * side * side * side;
                     }});
    };
    add("sky.vapour", "The vapour in the air", [](const View& view) { return total_of(view, vapour); });
    add("sky.showers", "Condensed water that has yet to land", total_in_showers);
    add("sky.film", "The water that wets surfaces", [](const View& view) { return total_of(view, film); });
    add("sky.given", "The rain so far, less the vapour that left for the sky",
        [](const View& view) { return view.read(from_sky); });
    add("sky.soaked", "What ground and trees have soaked up so far",
        [](const View& view) { return -view.read(soaked_away); });
}

Value read_state(const View& view, Int3 voxel) {
    const MaterialId id = view.read(terrain::material).at(voxel);
    const bool is_under_water = space::Media(view).water().share_of(voxel) >= Fixed::ratio(1, 2);
    if (is_under_water && !view.shared<Materials>().is_solid(id)) return "liquid";
    return id == air ? "gas" : "solid";
}

}  // namespace

void declare_probes(Setup& setup, const Moods& moods) {
    declare_weather_probes(setup);
    declare_place_probes(setup);
    declare_volume_probes(setup);
    setup.reading("state", read_state);
    setup.reading("vapour", [](const View& view, Int3 at) {
        const bool is_solid = view.shared<Materials>().is_solid(view.read(terrain::material).at(at));
        return Decimal::of(is_solid ? Fixed{} : Air(view).vapour_at(at));
    });
    setup.reading("heat", [](const View& view, Int3 at) { return Decimal::of(Air(view).heat_at(at.x, at.y)); });
    setup.reading("wetness",
                  [](const View& view, Int3 at) { return Decimal::of(space::Media(view).air().wetness_of(at)); });
    setup.reading("sheltered", [](const View& view, Int3 at) { return Cover(view).is_sheltered(at); });
    setup.reading("mood", [&moods](const View& view, Int3) { return moods.name_of_present(view); });
    setup.counts("water", [](const View& view) {
        return total_of(view, film) + total_of(view, vapour) + total_in_showers(view);
    });
}

}  // namespace retick::sky
