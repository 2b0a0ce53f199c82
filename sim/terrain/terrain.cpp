#include "sim/terrain/terrain.hpp"

#include "sim/terrain/materials.hpp"

namespace retick {

Terrain::Terrain(Setup& setup) {
    const auto& materials = setup.shared<Materials>();
    setup.owns(terrain::material, "The id of each voxel's material; 0 is air",
               {.fault = [](std::int64_t id) { return id == air ? 1 : air; }});
    setup.owns(terrain::colour, "0x1RRGGBB where a voxel has a colour of its own",
               {.fault = [](std::int64_t colour) { return (colour ^ 0xffffff) | terrain::painted; }});
    setup.command(
        {.name = "fill",
         .about = "Fills a box with a material",
         .parameters = {Parameter::box("box", "what to fill"), materials.parameter("material", "what to fill it with")},
         .apply = [&materials](Tick& tick, const Value& arguments) {
             tick.write(terrain::material).fill(arguments["box"].box(), materials.named(arguments["material"]).id);
         }});
}

}  // namespace retick
