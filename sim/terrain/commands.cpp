#include "sim/terrain/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "sim/math/functions.hpp"
#include "sim/terrain/editor.hpp"
#include "sim/terrain/model.hpp"

namespace retick::terrain {
namespace {

/// Longer than the diagonal of the largest world.
constexpr int radius_max = 8192;

bool fill_box(Tick& tick, const Box& box, MaterialId id) {
    return Editor(tick, Cause::tool).paint(box, [&](Canvas& canvas) { canvas.fill(box, {id}); });
}

/// Empties the voxels whose centres lie within the radius of the middle one's.
bool dig_sphere(Tick& tick, Int3 centre, Decimal radius) {
    const Int128 unit_squared = Int128{Decimal::unit} * Decimal::unit;
    const auto radius_squared = static_cast<int>(radius.billionths() * radius.billionths() / unit_squared);
    const auto room_at = [&](Int3 offset) {
        return radius_squared - offset.x * offset.x - offset.y * offset.y - offset.z * offset.z;
    };
    const Box reach = Box{centre, centre}.grown(static_cast<int>(integer_sqrt(radius_squared)));
    return Editor(tick, Cause::tool).paint(reach, [&](Canvas& canvas) {
        const Box& cells = canvas.cells();
        const Int3 nearest = highest(highest(cells.low - centre, centre - cells.high), {});
        const Int3 furthest = highest(centre - cells.low, cells.high - centre);
        if (room_at(furthest) >= 0) {
            canvas.fill(cells, {});
        } else if (room_at(nearest) >= 0) {
            cells.for_each([&](Int3 cell) {
                if (room_at(cell - centre) >= 0) canvas.fill({cell, cell}, {});
            });
        }
    });
}

void dig(Tick& tick, const Value& arguments) {
    const bool changed = arguments.has("box") ? fill_box(tick, arguments["box"].box(), air)
                                              : dig_sphere(tick, arguments["at"].point(), arguments["radius"].number());
    if (!changed) tick.decline("there is only air there");
}

Model model_of(const View& view, const Value& file) {
    try {
        return decode_model(view.asset(file));
    } catch (const InputError& error) {
        file.refuse(fmt::format("import: file: {}", error.what()));
    }
}

void check_fit(const View& view, const Value& arguments) {
    const Int3 size = model_of(view, arguments["file"]).size;
    const Int3 at = arguments["at"].point();
    const Int3 world = view.world().size;
    const Int3 needed = highest(world, at + size);
    if (needed == world) return;
    std::string mend = fmt::format("raise world.size to {}", Value(needed).to_string());
    if (highest(world, size) == world)
        mend += fmt::format(", or move it to {}", Value(lowest(at, world - size)).to_string());
    arguments["at"].refuse(fmt::format("import: at: a model of {}x{}x{} voxels at {} reaches outside the world; {}",
                                       size.x, size.y, size.z, Value(at).to_string(), mend));
}

void import_model(Tick& tick, const Value& arguments, MaterialId id) {
    const Int3 at = arguments["at"].point();
    const bool keeps_colours = arguments["colours"].flag();
    const Model model = model_of(tick, arguments["file"]);
    std::vector<Patch> patches;
    patches.reserve(model.runs.size());
    for (const ModelRun& run : model.runs) {
        patches.push_back({{run.box().low + at, run.box().high + at}, {id, keeps_colours ? run.colour : 0}});
    }
    if (!Editor(tick, Cause::tool).apply(patches)) tick.decline("the model is already there");
}

}  // namespace

Command fill_command(const Materials& materials) {
    return {
        .name = "fill",
        .about = "Fills a box with a material",
        .parameters = {Parameter::box("box", "what to fill"), materials.parameter("material", "what to fill it with")},
        .apply = [&materials](Tick& tick, const Value& arguments) {
            const Material& wanted = materials.named(arguments["material"]);
            if (!fill_box(tick, arguments["box"].box(), wanted.id)) {
                tick.decline(fmt::format("the box is already all {}", wanted.name));
            }
        }};
}

Command dig_command() {
    return {.name = "dig",
            .about = "Turns a sphere or a box into air",
            .parameters = {Parameter::point("at", "the middle of the sphere").in_form(1),
                           Parameter::number("radius", 0, radius_max, "voxels", "the sphere's radius; 0 is one voxel")
                               .usually(1, 8)
                               .in_form(1),
                           Parameter::box("box", "what to empty").in_form(2)},
            .apply = dig};
}

Command import_command(const Materials& materials) {
    return {.name = "import",
            .about = "Places a model from a file; its empty voxels leave the terrain as it is",
            .parameters = {Parameter::file("file", "voxels", "the model, such as a MagicaVoxel .vox file"),
                           Parameter::point("at", "where the low corner of its occupied voxels goes"),
                           materials.parameter("material", "what it is made of").otherwise("stone"),
                           Parameter::flag("colours", "whether it keeps its own colours").otherwise(true)},
            .apply =
                [&materials](Tick& tick, const Value& arguments) {
                    import_model(tick, arguments, materials.named(arguments["material"]).id);
                },
            .check = check_fit};
}

}  // namespace retick::terrain
