#include "render/presenters/water_boats.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "sim/space/hull.hpp"
#include "sim/space/occupants.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::render {
namespace {

/// The point is along the thing's own axes.
bool is_in_hollow(const space::Hull& hull, Vec3 point) {
    return std::ranges::any_of(hull.hollows, [&](const space::Hull::Block& block) {
        return space::Aabb::around(block.centre.fixed(), block.size.fixed() / 2 + Vec3::all(Fixed::ratio(1, 2)))
            .contains(point);
    });
}

void add_spans_under(const View& view, const space::Occupant& thing, std::set<Int3>& spans) {
    const water::Pools pools(view);
    const Box cells = thing.bounds.cells();
    const Int3 keel{thing.bounds.middle().x.floor(), thing.bounds.middle().y.floor(), cells.low.z};
    const Fixed level{pools.at(keel.x, keel.y, pools.layer_of(keel)).surface};
    if (level <= thing.bounds.low.z || level >= thing.bounds.high.z) return;
    const std::optional<space::Hull> hull = space::Hull::of_shape(*thing.shape);
    const auto is_awash = [&](const precise::Vector& corner) { return thing.pose.point(corner.fixed()).z < level; };
    if (!hull || hull->hollows.empty() || std::ranges::any_of(hull->rim, is_awash)) return;
    Box{cells.low, {cells.high.x, cells.high.y, cells.low.z}}.for_each([&](Int3 at) {
        const int layer = pools.layer_of(at);
        Vec3 point = Vec3::centre_of(at);
        point.z = {pools.at(at.x, at.y, layer).surface};
        if (is_in_hollow(*hull, thing.pose.local(point))) spans.insert({at.x, at.y, layer});
    });
}

}  // namespace

std::set<Int3> spans_under_boats(const View& view) {
    const Field& taken = view.read(water::displaced).field();
    const std::vector<ChunkId> chunks = taken.stored_chunks();
    if (chunks.empty()) return {};
    const space::Occupants occupants(view);
    std::map<space::OccupantId, const space::Occupant*> things;
    for (const ChunkId chunk : chunks) {
        Box columns = taken.layout().cells(chunk);
        columns.low.z = 0;
        columns.high.z = water::sky;
        for (const space::Occupant* thing : occupants.in(space::Aabb::of(columns))) {
            if (thing->shape && thing->is_solid) things[thing->id] = thing;
        }
    }
    std::set<Int3> spans;
    for (const auto& [id, thing] : things) add_spans_under(view, *thing, spans);
    return spans;
}

}  // namespace retick::render
