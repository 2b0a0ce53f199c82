#include "sim/systems/animals/commands.hpp"

#include <fmt/core.h>

#include "sim/systems/animals/gait.hpp"

namespace retick::animals {
namespace {

constexpr int released_max = 100'000;
constexpr int attempts_per_animal = 40;
/// The population is limited by the world's area, so that one command cannot make a small world take seconds a tick.
constexpr int columns_per_animal = 64;
constexpr int capacity_min = 256;

/// In the order of Activity.
const std::vector<std::string> activity_names{"roaming", "seeking", "resting", "fleeing",
                                              "leaving", "away",    "stranded"};

/// A place in a box where an animal can be, if the column that `random` picks has one.
std::optional<Vec3> place_for(const Species& species, const Habitat& habitat, const Box& box, Random random) {
    const Int3 cell{random.with(0).between(box.low.x, box.high.x), random.with(1).between(box.low.y, box.high.y),
                    random.with(2).between(box.low.z, box.high.z)};
    if (species.way == Way::walk) {
        const Int3 floor = habitat.floor_below(cell);
        const bool is_fit =
            habitat.is_clear(floor, floor.z + species.headroom) && habitat.depth_at(floor) <= species.wade;
        return is_fit ? std::optional(floor_of(floor)) : std::nullopt;
    }
    const Vec3 place = Vec3::centre_of(cell);
    const bool is_wet = habitat.is_under_water(place);
    const bool is_fit = species.way == Way::fly ? !is_wet && !habitat.blocks(cell)
                                                : is_wet && habitat.pool(cell).depth() >= species.height.raw;
    return is_fit ? std::optional(place) : std::nullopt;
}

Animal newcomer(const Species& species, const Habitat& habitat, Vec3 place, Fixed heading, Random random) {
    Animal animal;
    animal.position = place;
    animal.home = floor_of(habitat.ground().floor_below(place.cell()));
    animal.heading = fraction(heading);
    animal.species = species.id;
    animal.patience = species.active.pick(random.with(0));
    if (species.way == Way::walk) {
        animal.goal = habitat.within_walls(place + direction_of(heading) * species.range);
    } else {
        animal.velocity = direction_of(heading) * species.speed;
        animal.phase = random.with(1).share();
        animal.effort = one;
    }
    return animal;
}

void release(Tick& tick, const Value& arguments) {
    const Species& species = tick.shared<Fauna>().named(arguments["species"]);
    const Habitat habitat(tick);
    const auto rows = tick.write(creatures);
    const Box box =
        arguments.has("at") ? Box{arguments["at"].point(), arguments["at"].point()} : arguments["box"].box();
    const int wanted = arguments["count"].int32();
    const int capacity = std::max(capacity_min, tick.world().size.x * tick.world().size.y / columns_per_animal);
    const int count = std::min(wanted, capacity - static_cast<int>(rows.ids().size()));
    if (count <= 0) {
        tick.decline(fmt::format("a world of this size holds at most {} animals", capacity));
        return;
    }
    if (count < wanted) tick.warn(fmt::format("a world of this size holds at most {} animals", capacity));
    const Random random = tick.random("animals.release").with(rows.last_id());
    int released = 0;
    for (int attempt = 0; attempt < count * attempts_per_animal && released < count; ++attempt) {
        const Random own = random.with(attempt);
        const std::optional<Vec3> place = place_for(species, habitat, box, own);
        if (!place) continue;
        const Fixed heading =
            arguments.has("heading") ? arguments["heading"].fixed() / degrees_per_turn : own.with(3).share();
        const Animal animal = newcomer(species, habitat, *place, heading, own.with(4));
        const RowId id = rows.insert(animal);
        if (species.way == Way::walk) tick.write(gaits).set(id, std::array{standing(animal, species)});
        ++released;
    }
    constexpr std::array needs{"dry ground with room above it", "open air", "water that is deep enough"};
    const char* need = needs[static_cast<std::size_t>(species.way)];
    if (released == 0) {
        tick.decline(fmt::format("a {} needs {}, and there is none there", species.name, need));
    } else if (released < count) {
        tick.warn(fmt::format("animals.release placed {} of {}; give a box with more {}", released, count, need));
    }
}

std::vector<Parameter> choosing_parameters(const Fauna& fauna) {
    return {fauna.parameter("only animals of this kind").optional(),
            Parameter::box("box", "only animals within this box").optional(),
            Parameter::choice("activity", activity_names, "only animals that are doing this").optional()};
}

/// Calls `visit(RowId, const Animal&)` for each animal that the `choosing_parameters` let through.
template <class Visit>
void for_each_chosen(const View& view, const Value& arguments, Visit&& visit) {
    const int species = arguments.has("species") ? view.shared<Fauna>().named(arguments["species"]).id : 0;
    const auto activity = static_cast<Activity>(
        std::ranges::find(activity_names, arguments.has("activity") ? arguments["activity"].text() : "") -
        activity_names.begin());
    view.read(creatures).for_each([&](RowId id, const Animal& animal) {
        if (species != 0 && animal.species != species) return;
        if (arguments.has("activity") && animal.activity != activity) return;
        if (!arguments.has("box") || arguments["box"].box().contains(animal.position.cell())) visit(id, animal);
    });
}

void remove(Tick& tick, const Value& arguments) {
    std::vector<RowId> ids;
    for_each_chosen(tick, arguments, [&](RowId id, const Animal& /*animal*/) { ids.push_back(id); });
    if (ids.empty()) tick.decline("there is no such animal");
    for (const RowId id : ids) tick.write(creatures).erase(id);
}

/// A probe that counts the chosen animals of which `holds` is true.
Probe census(const Fauna& fauna, const char* name, const char* about, bool (*holds)(const Habitat&, const Animal&)) {
    return {.name = name,
            .about = about,
            .parameters = choosing_parameters(fauna),
            .measure = [holds](const View& view, const Value& arguments) {
                const Habitat habitat(view);
                std::int64_t count = 0;
                for_each_chosen(view, arguments,
                                [&](RowId /*id*/, const Animal& animal) { count += holds(habitat, animal) ? 1 : 0; });
                return Decimal(count);
            }};
}

Decimal mean_heading(const View& view, const Value& arguments) {
    Decimal east;
    Decimal north;
    std::int64_t count = 0;
    for_each_chosen(view, arguments, [&](RowId /*id*/, const Animal& animal) {
        east = east + Decimal::of(cos(animal.heading));
        north = north + Decimal::of(sin(animal.heading));
        ++count;
    });
    return count == 0 ? Decimal() : Decimal::of(length({(east / count).fixed(), (north / count).fixed(), {}}));
}

Decimal nearest_distance(const View& view, const Value& arguments) {
    const Vec3 from = floor_of(arguments["at"].point());
    std::optional<Fixed> least;
    for_each_chosen(view, arguments, [&](RowId /*id*/, const Animal& animal) {
        const Fixed distance = length(level(animal.position - from));
        if (!least || distance < *least) least = distance;
    });
    return least ? Decimal::of(*least) * view.world().voxel : Decimal(-1);
}

}  // namespace

void declare_commands(Setup& setup) {
    const auto& fauna = setup.shared<Fauna>();
    setup.command(
        {.name = "animals.release",
         .about = "Sets animals free; a walker starts on the ground below",
         .parameters = {fauna.parameter("the kind of animal"), Parameter::point("at", "where").in_form(1),
                        Parameter::box("box", "where to scatter them").in_form(2),
                        Parameter::integer("count", 1, released_max, "", "how many").usually(1, 6).otherwise(1),
                        Parameter::number("heading", -degrees_per_turn, degrees_per_turn, "degrees",
                                          "the way they set out, from east towards north; by default any")
                            .optional()},
         .apply = release});
    setup.command({.name = "animals.remove",
                   .about = "Takes animals out of the world",
                   .parameters = choosing_parameters(fauna),
                   .apply = remove});
}

void declare_probes(Setup& setup) {
    const auto& fauna = setup.shared<Fauna>();
    setup.probe(census(fauna, "animals.count", "How many animals there are",
                       [](const Habitat&, const Animal&) { return true; }));
    setup.probe(
        census(fauna, "animals.in_water", "How many animals are under water",
               [](const Habitat& habitat, const Animal& animal) { return habitat.is_under_water(animal.position); }));
    setup.probe(census(
        fauna, "animals.sheltered", "How many animals are out of the rain's reach",
        [](const Habitat& habitat, const Animal& animal) { return habitat.is_sheltered(animal.position.cell()); }));
    setup.probe({.name = "animals.alignment",
                 .about = "The length of the animals' mean heading: 0 in disorder, and 1 when all head one way",
                 .parameters = choosing_parameters(fauna),
                 .measure = mean_heading});
    std::vector<Parameter> from_a_column = choosing_parameters(fauna);
    from_a_column.push_back(Parameter::column("at", "the column to measure from"));
    setup.probe({.name = "animals.distance",
                 .about = "The level distance to the nearest animal, in metres; -1 if there is none",
                 .parameters = from_a_column,
                 .measure = nearest_distance});
}

}  // namespace retick::animals
