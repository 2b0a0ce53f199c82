#include "sim/systems/sky/roofs.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/space/airflow.hpp"
#include "sim/systems/sky/stores.hpp"

namespace retick::sky {
namespace {

/// In voxels. Rain blows in under a plain box that is narrower than this.
constexpr Fixed roof_width_least = Fixed::whole(4);

bool is_roof(const space::Occupant& thing) {
    const Vec3 size = thing.bounds.size();
    return space::is_barrier(thing) && (thing.shape || std::min(size.x, size.y) >= roof_width_least);
}

/// All that decides which columns a thing covers.
struct Outline {
    space::OccupantId id;
    space::Aabb bounds;
    std::array<Vec3, 4> pose;
    std::shared_ptr<const space::VoxelShape> shape;

    friend bool operator==(const Outline&, const Outline&) = default;
};

/// The things from which `roof` was last made, in order of id. Without them every tile is made anew.
struct KnownRoofs {
    std::vector<Outline> outlines;
    Cursor written;
};

Box footprint_of(const space::Aabb& bounds) {
    const Box cells = bounds.cells();
    return {{cells.low.x, cells.low.y, 0}, {cells.high.x, cells.high.y, 0}};
}

std::vector<Outline> outlines_of(const space::Occupants& things) {
    std::vector<Outline> outlines;
    if (!things.has_solids()) return outlines;
    for (const space::Occupant* thing : things.all()) {
        const space::Pose& pose = thing->pose;
        if (is_roof(*thing))
            outlines.push_back({thing->id, thing->bounds, {pose.origin, pose.x, pose.y, pose.z}, thing->shape});
    }
    std::ranges::stable_sort(outlines, {}, &Outline::id);
    return outlines;
}

/// Adds the tiles under those of some outlines that others lack.
void add_tiles_of_changed(const std::vector<Outline>& some, const std::vector<Outline>& others, const Layout& layout,
                          std::set<ChunkId>& tiles) {
    auto other = others.begin();
    for (const Outline& outline : some) {
        while (other != others.end() && other->id < outline.id) ++other;
        if (other != others.end() && *other == outline) continue;
        layout.for_each_chunk(footprint_of(outline.bounds), [&](ChunkId tile) { tiles.insert(tile); });
    }
}

TileDraft<std::int16_t> roofs_of(const space::Occupants& things, const Box& columns) {
    TileDraft<std::int16_t> tops{};
    for (const space::Occupant* thing : things.in(space::Aabb::of(columns).between({}, space::height_max))) {
        if (!is_roof(*thing)) continue;
        const Fixed above = thing->bounds.high.z + Fixed::whole(1);
        footprint_of(thing->bounds).clipped(columns).for_each([&](Int3 at) {
            std::int16_t& top = tops[Layout::index_in_tile(at.x, at.y)];
            if (top >= thing->bounds.high.z.round()) return;
            const Vec3 middle = Vec3::centre_of(at);
            const auto hit = thing->hit_by({{middle.x, middle.y, above}, {middle.x, middle.y, thing->bounds.low.z}});
            if (hit) top = std::max(top, static_cast<std::int16_t>(hit->point.z.round()));
        });
    }
    return tops;
}

}  // namespace

void declare_roofs(Setup& setup) {
    setup.owns(roof, "The height of the top of the highest thing over each column, in voxels");
}

void update_roofs(Tick& tick) {
    const space::Occupants things(tick, [](const space::OccupantKind& kind) { return kind.can_be_solid; });
    const auto roofs = tick.write(roof);
    auto& known = tick.cache<KnownRoofs>();
    // Tiles that this did not write itself, as after a restore, are made anew too.
    const std::vector<ChunkId> restored = roofs.field().changed_since(known.written);
    std::set<ChunkId> tiles(restored.begin(), restored.end());
    std::vector<Outline> outlines = outlines_of(things);
    add_tiles_of_changed(outlines, known.outlines, roofs.layout(), tiles);
    add_tiles_of_changed(known.outlines, outlines, roofs.layout(), tiles);
    for (const ChunkId tile : tiles) commit(roofs, tile, roofs_of(things, roofs.layout().cells(tile)));
    known.outlines = std::move(outlines);
    (void)roofs.field().changed_since(known.written);
}

}  // namespace retick::sky
