#include "render/presenters/terrain.hpp"

#include <algorithm>
#include <set>

#include "render/scene/material_paint.hpp"
#include "sim/space/ramp.hpp"

namespace retick::render {
namespace {

using Form = MaterialLook::Form;

static_assert(leaf_side == brick_side && Layout::index_in_leaf({1, 2, 3}) == place_in_brick({1, 2, 3}));
static_assert(terrain::ramp_count <= form::glass);
static_assert(static_cast<int>(MaterialLook::Pattern::stripes) == Finish::pattern_max);

/// Air needs no finish, so its place serves paints that name none.
void set_finishes(const Materials& materials, Scene& scene) {
    for (std::size_t id = 0; id < Materials::id_count; ++id) {
        const MaterialInfo& material = materials[static_cast<MaterialId>(id)];
        scene.finishes[id] = {.grain = material.grain * Fixed::ratio(5, 4),
                              .mottle = material.grain,
                              .glow = material.look.glow,
                              .sheen = material.look.sheen,
                              .translucency = material.look.translucency,
                              .pattern = static_cast<int>(material.look.pattern)};
    }
    scene.finishes[air] = {.grain = Fixed::ratio(8, 100), .mottle = {}};
}

class TerrainReader {
public:
    explicit TerrainReader(const View& view)
        : materials_(&view.shared<Materials>()),
          ids_(view.read(terrain::material)),
          colours_(view.read(terrain::colour)),
          ramps_(view.read(terrain::ramp)) {}

    const Layout& layout() const { return ids_.layout(); }

    /// The leaves that changed, and those over and under them whose blades may go on in them.
    std::set<ChunkId> stale_leaves(std::array<Cursor, 3>& seen) const {
        std::set<ChunkId> stale;
        const std::array fields = {&ids_.field(), &colours_.field(), &ramps_.field()};
        for (std::size_t index = 0; index < fields.size(); ++index) {
            const std::vector<ChunkId> changed = fields[index]->changed_since(seen[index]);
            stale.insert(changed.begin(), changed.end());
        }
        for (const ChunkId chunk : std::vector(stale.begin(), stale.end())) {
            for (const int rise : {-leaf_side, leaf_side}) {
                const Int3 beside = layout().origin(chunk) + Int3{0, 0, rise};
                if (!layout().contains(beside) || stale.contains(layout().leaf_of(beside))) continue;
                if (std::ranges::any_of(ids_.leaf_at(beside), [&](MaterialId id) { return is_blade(id); }))
                    stale.insert(layout().leaf_of(beside));
            }
        }
        return stale;
    }

    Brick brick_of(ChunkId chunk) const {
        const auto ids = ids_.leaf(chunk);
        const auto colours = colours_.leaf(chunk);
        const auto ramps = ramps_.leaf(chunk);
        Brick brick;
        for (int place = 0; place < leaf_cells; ++place) {
            if (ids[place] == air) continue;
            Paint paint = paint_of(*materials_, ids[place], colours[place]);
            if (is_blade(ids[place])) paint.form = blade_form(layout().origin(chunk) + Layout::offset_in_leaf(place));
            if (paint.form == form::cube && ramps[place] < terrain::ramp_count) paint.form = ramps[place];
            brick.set(place, paint);
        }
        return brick;
    }

private:
    bool is_blade(MaterialId id) const { return (*materials_)[id].look.form == Form::blade; }

    std::uint8_t blade_form(Int3 voxel) const {
        int under = 0;
        while (under < form::blades_under_max && is_blade(ids_.at(voxel - Int3{0, 0, under + 1}))) ++under;
        const bool is_tip = !is_blade(ids_.at(voxel + Int3{0, 0, 1}));
        return form::blade(under, is_tip);
    }

    const Materials* materials_;
    Grid3<MaterialId>::Reader ids_;
    Grid3<std::uint32_t>::Reader colours_;
    Grid3<terrain::Ramp>::Reader ramps_;
};

}  // namespace

void TerrainPresenter::present(const View& view, Scene& scene) {
    set_finishes(view.shared<Materials>(), scene);
    const TerrainReader terrain(view);
    for (const ChunkId chunk : terrain.stale_leaves(seen_))
        scene.terrain.set_brick(brick_holding(terrain.layout().origin(chunk)), terrain.brick_of(chunk));
}

}  // namespace retick::render
