#include "render/presenters/terrain.hpp"

#include <algorithm>
#include <iterator>

namespace retick {
namespace {

static_assert(leaf_side == brick_side && Layout::index_in_leaf({1, 2, 3}) == place_in_brick({1, 2, 3}));

/// Air needs no finish, so its place serves voxels with colours of their own, which should stay as they were painted.
constexpr MaterialId own_colour_finish = air;

void set_finishes(const Materials& materials, Scene& scene) {
    for (std::size_t id = 0; id < Materials::id_count; ++id) {
        const Fixed grain = materials[static_cast<MaterialId>(id)].grain;
        scene.finishes[id] = {.grain = grain * Fixed::ratio(5, 4), .mottle = grain};
    }
    scene.finishes[own_colour_finish] = {.grain = Fixed::ratio(8, 100), .mottle = {}};
}

Brick brick_of(const Materials& materials, std::span<const MaterialId, leaf_cells> ids,
               std::span<const std::uint32_t, leaf_cells> colours) {
    Brick brick;
    int record = 0;
    for (int place = 0; place < leaf_cells; ++place) {
        if (ids[place] == air) continue;
        if (place == 0 || ids[place] != ids[place - 1] || colours[place] != colours[place - 1]) {
            const Paint paint = paint_of(materials, ids[place], colours[place]);
            record = brick.add_record({&paint.word, 1});
        }
        brick.set(place, CellKind::filled, record);
    }
    return brick;
}

}  // namespace

Paint paint_of(const Materials& materials, MaterialId material, std::uint32_t colour) {
    return (colour & terrain::painted) != 0 ? Paint::of(colour, own_colour_finish)
                                            : Paint::of(materials[material].colour, material);
}

void TerrainPresenter::present(const View& view, Scene& scene) {
    const auto& materials = view.shared<Materials>();
    set_finishes(materials, scene);

    const auto ids = view.read(terrain::material);
    const auto colours = view.read(terrain::colour);
    std::vector<ChunkId> changed;
    std::ranges::set_union(ids.field().changed_since(materials_seen_), colours.field().changed_since(colours_seen_),
                           std::back_inserter(changed));
    for (const ChunkId chunk : changed) {
        const Int3 origin = ids.layout().origin(chunk);
        scene.terrain.set_brick(brick_holding(origin), brick_of(materials, ids.leaf(chunk), colours.leaf(chunk)));
    }
}

}  // namespace retick
