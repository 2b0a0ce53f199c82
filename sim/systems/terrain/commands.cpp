#include "sim/systems/terrain/commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "sim/space/model.hpp"
#include "sim/systems/terrain/editor.hpp"

namespace retick::terrain {
namespace {

constexpr int threshold_max = 1'000'000;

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

Parameter seed_parameter(std::string_view picks) {
    return Parameter::integer("seed", 0, std::numeric_limits<std::int64_t>::max(), "",
                              fmt::format("picks {}; by default the scenario's seed", picks))
        .usually(0, 1000)
        .optional();
}

Random seeded(const View& view, const Value& arguments, std::string_view purpose) {
    return arguments.has("seed") ? Random(arguments["seed"].integer(), purpose) : view.lasting_random(purpose);
}

std::vector<Parameter> with_model_parameters(const std::vector<Parameter>& placing) {
    std::vector<Parameter> all{
        Parameter::file("file", "voxels", "the model: a .vox, .gltf, .glb, .obj or .vdb file"),
        Parameter::integer("height", 1, model_side_max, "voxels", "how tall a mesh is made").usually(4, 32).optional(),
        Parameter::choice("up", {"y", "z"}, "the file's upward axis; by default y in a mesh and z in a .vdb")
            .optional(),
        Parameter::text("grid", "the grid of a .vdb to take; by default the first that holds numbers").optional(),
        Parameter::number("threshold", -threshold_max, threshold_max, "",
                          "the least density that counts in a .vdb, or the level of a level set's surface")
            .usually(0, 1)
            .optional()};
    all.insert(all.begin() + 1, placing.begin(), placing.end());
    return all;
}

Command import_command(const Materials& materials) {
    return {.name = "import",
            .about = "Places a model from a file; its empty voxels leave the terrain as it is",
            .parameters =
                with_model_parameters({Parameter::point("at", "where the low corner of its occupied voxels goes"),
                                       materials.parameter("material", "what it is made of").otherwise("stone"),
                                       Parameter::flag("colours", "whether it keeps its own colours").otherwise(true)}),
            .apply =
                [&materials](Tick& tick, const Value& arguments) {
                    import_model(tick, arguments, materials.named(arguments["material"]).id);
                },
            .check = check_fit};
}

}  // namespace retick::terrain
