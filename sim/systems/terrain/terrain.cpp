#include "sim/systems/terrain/terrain.hpp"

#include <fmt/core.h>

#include "sim/systems/terrain/commands.hpp"
#include "sim/systems/terrain/editor.hpp"
#include "sim/systems/terrain/hand_overs.hpp"
#include "sim/systems/terrain/survey.hpp"

namespace retick {
namespace {

Probe voxels_probe(const Materials& materials) {
    return {.name = "voxels",
            .about = "The number of terrain voxels that are not air",
            .parameters = {Parameter::box("box", "where to count; by default the world").optional(),
                           materials.parameter("material", "count only this material, which may be air").optional()},
            .measure = [&materials](const View& view, const Value& arguments) {
                const Box box = arguments.has("box") ? arguments["box"].box() : view.world().bounds();
                if (!arguments.has("material")) return terrain::count_voxels(view, box);
                return terrain::count_material(view, box, materials.named(arguments["material"]).id);
            }};
}

Probe height_probe() {
    return {.name = "terrain.height",
            .about = "The height of the top of a column's highest solid voxel, in voxels; 0 if it has none",
            .parameters = {Parameter::column("at", "the column")},
            .measure = [](const View& view, const Value& arguments) {
                const Int3 at = arguments["at"].point();
                return terrain::surface_height(view, at.x, at.y);
            }};
}

Value read_material(const View& view, Int3 voxel) {
    const MaterialId id = view.read(terrain::material).at(voxel);
    const std::string& name = view.shared<Materials>()[id].name;
    return name.empty() ? Value(id) : Value(name);
}

Value read_colour(const View& view, Int3 voxel) {
    const std::uint32_t colour = view.read(terrain::colour).at(voxel);
    return colour == 0 ? Value() : Value(fmt::format("#{:06x}", colour & ~terrain::painted));
}

Value read_ramp(const View& view, Int3 voxel) {
    const terrain::Ramp shape = view.read(terrain::ramp).at(voxel);
    if (shape == terrain::cube) return {};
    return shape < terrain::ramp_count ? Value(terrain::ramp_names()[shape]) : Value(shape);
}

class Terrain final : public System {
public:
    static constexpr SystemInfo info{.name = "terrain",
                                     .about = "The voxels that hold still, and the commands that shape them",
                                     .phase = Phase::terrain,
                                     .always_on = true};

    explicit Terrain(Setup& setup);
};

Terrain::Terrain(Setup& setup) {
    const auto& materials = setup.shared<Materials>();
    const auto& scenery = setup.shared<terrain::Scenery>();
    setup.owns(terrain::material, "The id of each voxel's material; 0 is air",
               {.fault = [](std::int64_t id) { return id == air ? 1 : air; }});
    setup.owns(terrain::colour, "0x1RRGGBB where a voxel has a colour of its own",
               {.fault = [](std::int64_t colour) { return (colour ^ 0xffffff) | terrain::painted; }});
    setup.owns(terrain::ramp,
               "A bit for each lowered corner of a voxel's top: south-west, south-east, north-west, north-east");
    setup.books(terrain::booked, "solid", "Voxels that edits added to the terrain, less those that they removed");
    setup.counts("solid", [](const View& view) { return terrain::count_voxels(view, view.world().bounds()); });

    setup.command(terrain::fill_command(materials));
    setup.command(terrain::dig_command());
    setup.command(terrain::add_command(materials));
    setup.command(terrain::smooth_command(materials));
    setup.command(terrain::ramp_command(materials));
    setup.command(terrain::landscape_command(materials, scenery));
    setup.command(terrain::prop_command(scenery));
    setup.command(terrain::import_command(materials));
    setup.on<terrain::Edit>([](Tick& tick, const terrain::Edit& edit) {
        terrain::Editor(tick, edit.cause, edit.stroke).apply(edit.patches);
    });
    terrain::declare_hand_overs(setup);

    setup.probe(voxels_probe(materials));
    setup.probe(height_probe());
    setup.reading("material", read_material);
    setup.reading("colour", read_colour);
    setup.reading("ramp", read_ramp);
}

}  // namespace

SystemType terrain::system() {
    return system_type<Terrain>();
}

}  // namespace retick
