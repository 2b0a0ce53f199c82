#include "sim/systems/plants/commands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/space/media.hpp"
#include "sim/systems/plants/stand.hpp"
#include "sim/systems/terrain/terrain.hpp"

namespace retick::plants {
namespace {

constexpr int sown_max = 1000;
constexpr int attempts_per_tree = 40;
/// How many trees are grown side by side before they are planted, which bounds the memory for figures.
constexpr std::size_t batch_trees = 16;
constexpr const char* no_room = "there is no room above the ground there";

Random random_of(const View& view, const Value& arguments, Int3 place) {
    const Random random = terrain::seeded(view, arguments, "plants.shape");
    return arguments.has("seed") ? random : random.at(place.x, place.y);
}

/// A tree that is about to be grown and planted.
struct Order {
    Seedling seedling;
    Lineage lineage;
};

/// Without a `height` a tree is planted fully grown.
Order order_of(const View& view, const Value& arguments, const Species& species, Int3 foot, Random random) {
    const int full_height = full_height_of(view.world(), species, foot, random);
    const int height = arguments.has("height") ? arguments["height"].int32() : full_height;
    const auto count = static_cast<int>(species.palettes.size());
    const int palette = arguments.has("palette") ? arguments["palette"].int32() % count : random.with(-2).below(count);
    return {
        {.species = &species, .foot = foot, .height = height, .palette = species.palette(palette), .random = random},
        {height, std::max(height, full_height), palette, random.bits()}};
}

/// Calls `plant_at(foot)`, which says whether it found room, for the ground of the column that the command names.
template <class PlantAt>
void plant_at_column(Tick& tick, const Value& arguments, const PlantAt& plant_at) {
    const Int3 at = arguments["at"].point();
    const std::optional<Int3> foot = ground_at(tick, at.x, at.y);
    if (!has_vacancy(tick)) {
        tick.decline(fmt::format("at most {} trees can stand at once", trees_max));
    } else if (!foot || !plant_at(*foot)) {
        tick.decline(no_room);
    }
}

void plant_one(Tick& tick, const Value& arguments) {
    const Species& species = tick.shared<Flora>().named(arguments["species"]);
    plant_at_column(tick, arguments, [&](Int3 foot) {
        const Order order = order_of(tick, arguments, species, foot, random_of(tick, arguments, foot));
        return plant(tick, grow_figure(order.seedling, tick.world().bounds()), order.lineage);
    });
}

std::vector<Order> choose_seedlings(const View& view, const Value& arguments, int wanted) {
    const auto& flora = view.shared<Flora>();
    const Box box = arguments["box"].box();
    const std::int64_t spacing = arguments["spacing"].integer();
    std::vector<Int3> taken;
    view.read(trees).for_each([&](RowId /*id*/, const Tree& tree) {
        if (tree.is_standing()) taken.push_back(tree.foot);
    });
    wanted = std::min(wanted, trees_max - static_cast<int>(taken.size()));
    const space::Media media(view);
    std::vector<Order> seedlings;
    for (int attempt = 0; attempt < wanted * attempts_per_tree && std::ssize(seedlings) < wanted; ++attempt) {
        const Random random = random_of(view, arguments, box.low).with(attempt);
        const std::optional<Int3> foot = ground_at(view, random.with(-3).between(box.low.x, box.high.x),
                                                   random.with(-4).between(box.low.y, box.high.y));
        if (!foot || !box.contains(*foot) || !is_fertile(view, media, *foot)) continue;
        const auto is_near = [&](Int3 other) { return level_distance_squared(other, *foot) < spacing * spacing; };
        if (std::ranges::any_of(taken, is_near)) continue;
        const Species& species = arguments.has("species")
                                     ? flora.named(arguments["species"])
                                     : flora.species()[random.with(-5).below(flora.species().size())];
        seedlings.push_back(order_of(view, arguments, species, *foot, random));
        taken.push_back(*foot);
    }
    return seedlings;
}

void sow(Tick& tick, const Value& arguments) {
    const int count = arguments["count"].int32();
    const std::vector<Order> seedlings = choose_seedlings(tick, arguments, count);
    int planted = 0;
    for (std::size_t first = 0; first < seedlings.size(); first += batch_trees) {
        std::vector<Figure> figures(std::min(batch_trees, seedlings.size() - first));
        tick.parallel_for(figures.size(), [&](std::size_t index) {
            figures[index] = grow_figure(seedlings[first + index].seedling, tick.world().bounds());
        });
        for (std::size_t index = 0; index < figures.size(); ++index)
            planted += plant(tick, figures[index], seedlings[first + index].lineage) ? 1 : 0;
    }
    if (planted == 0) {
        tick.decline("the box holds no free, dry soil");
    } else if (planted < count) {
        tick.warn(fmt::format("sow found room for {} of {} trees; widen the box or lower the spacing", planted, count));
    }
}

Figure model_figure(const View& view, const Value& arguments, Int3 foot) {
    std::optional<Swatches> swatches;
    if (arguments.has("leaf_colour"))
        swatches = {colour_of(arguments["wood_colour"]), colour_of(arguments["leaf_colour"])};
    return figure_of_model(terrain::decode_model(view.asset(arguments["file"])),
                           view.shared<Flora>().named(arguments["species"]), foot, swatches);
}

void plant_model(Tick& tick, const Value& arguments) {
    plant_at_column(tick, arguments, [&](Int3 foot) {
        const Figure figure = model_figure(tick, arguments, foot);
        if (std::ranges::none_of(figure.voxels, &TreeVoxel::is_leaf))
            tick.warn("plant_model found no leaves in the model; give their colour as leaf_colour");
        return plant(tick, figure, {});
    });
}

void check_model(const View& view, const Value& arguments) {
    const Value& file = arguments["file"];
    Int3 size;
    try {
        size = terrain::decode_model(view.asset(file)).size;
    } catch (const InputError& error) {
        file.refuse(fmt::format("plant_model: file: {}", error.what()));
    }
    const Int3 needed = highest(size, view.world().size);
    if (needed == view.world().size) return;
    file.refuse(
        fmt::format("plant_model: file: a model of {}x{}x{} voxels is larger than the world; raise world.size to {}",
                    size.x, size.y, size.z, Value(needed).to_string()));
}

}  // namespace

void declare_commands(Setup& setup) {
    const auto& flora = setup.shared<Flora>();
    const Parameter at = Parameter::column("at", "the column on whose ground it stands");
    const Parameter species = flora.parameter("the kind of tree").otherwise(flora.species().front().name);
    const Parameter height = Parameter::integer("height", 1, height_max, "voxels", "by default about the species' own")
                                 .usually(8, 48)
                                 .optional();
    const Parameter palette =
        Parameter::integer("palette", 0, 255, "", "which of the species' palettes, from 0; by default any").optional();
    const Parameter seed = terrain::seed_parameter("the shape");
    setup.command({.name = "plant",
                   .about = "Grows a tree on the ground",
                   .parameters = {at, species, height, palette, seed},
                   .apply = plant_one});
    setup.command(
        {.name = "sow",
         .about = "Scatters trees over the dry soil in a box",
         .parameters = {Parameter::box("box", "where their feet may be"),
                        Parameter::integer("count", 1, sown_max, "", "how many").usually(1, 3),
                        Parameter::integer("spacing", 1, 4096, "voxels", "the least distance to another tree")
                            .usually(4, 32)
                            .otherwise(48),
                        flora.parameter("the kind of tree; by default a mix of all").optional(), height, palette, seed},
         .apply = sow});
    setup.command(
        {.name = "plant_model",
         .about = "Plants a model from a file as a tree, sorting its voxels into wood, twigs and leaves",
         .parameters = terrain::with_model_parameters(
             {at, species,
              Parameter::colour("leaf_colour", "what is nearer this than wood_colour is leaf; by default what is green")
                  .optional(),
              Parameter::colour("wood_colour", "see leaf_colour").otherwise("#6b4a2e")}),
         .apply = plant_model,
         .check = check_model});
}

}  // namespace retick::plants
