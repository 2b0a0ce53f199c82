#include "render/presenters/fire_char.hpp"

#include <map>
#include <memory>
#include <vector>

#include "render/scene/material_paint.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/fire/fire.hpp"

namespace retick::render {
namespace {

/// The places of the solid cells that fire has marked, and whose owner still shows them whole.
std::vector<Int3> charred_places(std::span<const fire::ThingCell> cells, const fire::Lattice& lattice,
                                 const Materials& materials, MaterialId charcoal) {
    std::vector<Int3> places;
    for (const fire::ThingCell& cell : cells) {
        const MaterialId shown = lattice.at(cell.at());
        if (materials.is_solid(shown) && shown != charcoal && (cell.burnt != 0 || cell.material != shown))
            places.push_back(cell.at());
    }
    return places;
}

std::shared_ptr<Volume> coat_of(std::span<const Int3> places, const Box& bounds, Paint paint, const Scene& scene) {
    std::map<Int3, Brick> bricks;
    for (const Int3 place : places)
        bricks[brick_holding(place - bounds.low)].set(place_in_brick(place - bounds.low), paint);
    std::shared_ptr<Volume> coat = scene.make_volume(bounds.size());
    for (const auto& [at, brick] : bricks) coat->set_brick(at, brick);
    return coat;
}

}  // namespace

void present_char(const View& view, Scene& scene) {
    const auto rows = view.read(fire::things);
    if (rows.ids().empty()) return;
    const space::Occupants occupants(view);
    const auto& materials = view.shared<Materials>();
    const MaterialId charcoal = materials.named("charcoal").id;
    std::shared_ptr<Volume> cube;
    rows.for_each([&](RowId id, const fire::Thing& thing) {
        const space::Occupant* occupant = occupants.find(thing.occupant);
        if (occupant == nullptr) return;
        const fire::Lattice lattice(*occupant);
        const std::vector<Int3> places =
            charred_places(view.read(fire::thing_cells).get(id), lattice, materials, charcoal);
        if (places.empty()) return;
        Box bounds;
        for (const Int3 place : places) bounds = bounds.joined({place, place});
        Instance coat{.model = places.size() == 1 ? cube : nullptr,
                      .pivot = -Vec3::corner_of(bounds.low),
                      .scale = lattice.side,
                      .velocity = occupant->velocity,
                      .id = id};
        if (!coat.model) coat.model = coat_of(places, bounds, paint_of(materials, charcoal), scene);
        if (places.size() == 1) cube = coat.model;
        // Shifted a little each way along its diagonal, the coat stands just proud of all six faces of each cell.
        for (const int way : {-1, 1}) {
            coat.place(lattice.pose.at(lattice.pose.point(Vec3::all(lattice.side / 24 * way))));
            scene.instances.push_back(coat);
        }
    });
}

}  // namespace retick::render
