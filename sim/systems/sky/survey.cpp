#include "sim/systems/sky/survey.hpp"

#include <array>
#include <cstring>
#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/systems/sky/fields.hpp"
#include "sim/systems/sky/roofs.hpp"
#include "sim/systems/sky/stores.hpp"

namespace retick::sky {
namespace {

constexpr int leaf_columns = leaf_side * leaf_side;
/// Level ground that is wider than this many voxels is no hollow.
constexpr int hollow_width_max = 64;

struct Tops {
    TileDraft<std::int16_t> shelter{};
    TileDraft<std::int16_t> ground{};
    TileDraft<MaterialId> surface{};
};

/// Looks down on the terrain.
class Lookout {
public:
    Lookout(const View& view, const Rules& rules)
        : rules_(&rules),
          materials_(&view.shared<Materials>()),
          terrain_(view.read(terrain::material)),
          roof_(view.read(roof)),
          tiles_(view.read(shelter).layout()) {}

    Tops tops_of(ChunkId tile) const {
        Tops tops;
        const Box cells = tiles_.cells(tile);
        for (int y = cells.low.y; y <= cells.high.y; y += leaf_side) {
            for (int x = cells.low.x; x <= cells.high.x; x += leaf_side) descend_stack(x, y, tops);
        }
        if (roof_.field().is_stored(tile)) add_roofs(roof_.tile(tile), tops);
        return tops;
    }

private:
    static void add_roofs(std::span<const std::int16_t, tile_cells> roofs, Tops& tops) {
        for (int cell = 0; cell < tile_cells; ++cell) {
            if (roofs[cell] <= tops.shelter[cell]) continue;
            tops.shelter[cell] = roofs[cell];
            tops.surface[cell] = air;
        }
    }

    void descend_stack(int x, int y, Tops& tops) const {
        int open_columns = leaf_columns;
        for (int z = (terrain_.layout().extent().z - 1) / leaf_side * leaf_side; z >= 0 && open_columns > 0;
             z -= leaf_side) {
            const ChunkId leaf = terrain_.layout().leaf_of({x, y, z});
            if (terrain_.uniform(leaf) == air) continue;
            const auto voxels = terrain_.leaf(leaf);
            for (int column = 0; column < leaf_columns; ++column) {
                const int cell = Layout::index_in_tile(x + column / leaf_side, y + column % leaf_side);
                if (tops.ground[cell] == 0 && descend(&voxels[column * leaf_side], z, cell, tops)) --open_columns;
            }
        }
    }

    /// Goes down one column of a leaf, and says whether it met the ground.
    bool descend(const MaterialId* voxels, int z, int cell, Tops& tops) const {
        // A leaf in a crown is mostly air.
        constexpr std::array<MaterialId, leaf_side> all_air{};
        if (std::memcmp(voxels, all_air.data(), leaf_side) == 0) return false;
        for (int up = leaf_side - 1; up >= 0; --up) {
            if (!rules_->surfaces[voxels[up]].shelters) continue;
            const auto top = static_cast<std::int16_t>(z + up + 1);
            if (tops.shelter[cell] == 0) {
                tops.shelter[cell] = top;
                tops.surface[cell] = voxels[up];
            }
            if (!materials_->is_solid(voxels[up])) continue;
            tops.ground[cell] = top;
            return true;
        }
        return false;
    }

    const Rules* rules_;
    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    Grid2<std::int16_t>::Reader roof_;
    Layout tiles_;
};

/// The heights along all rows or all columns of a tile, and as far beyond their ends as a hollow's walls may stand.
class Transect {
public:
    Transect(const Grid2<std::int16_t>::Reader& heights, Int3 origin, Int3 axis)
        : stride_(Layout::index_in_tile(axis.x, axis.y)),
          start_(origin.x * axis.x + origin.y * axis.y),
          end_(heights.layout().extent().x * axis.x + heights.layout().extent().y * axis.y) {
        for (int tile = 0; tile < std::ssize(tiles_); ++tile) {
            const Int3 at = origin + axis * ((tile - margin_tiles) * tile_side);
            tiles_[tile] = heights.tile_at(at.x, at.y).data();
        }
    }

    /// The index of a cell of the tile, on the line that begins at its cell `first`.
    int cell(int first, int step) const { return first + (step & (tile_side - 1)) * stride_; }
    /// Beyond the world's side lies no wall that could hold the ground wet.
    int height(int first, int step) const {
        if (start_ + step < 0 || start_ + step >= end_) return -1;
        return tiles_[static_cast<unsigned>(step + margin_tiles * tile_side) / tile_side][cell(first, step)];
    }

private:
    static constexpr int margin_tiles = hollow_width_max / tile_side + 1;

    int stride_;
    int start_;
    int end_;
    std::array<const std::int16_t*, 2 * margin_tiles + 1> tiles_{};
};

/// Adds one to each cell of a line across a tile whose level stretch of ground ends in higher ground both ways.
void count_walled(const Transect& transect, int first, int length, TileDraft<std::uint8_t>& counts) {
    const auto height_at = [&](int step) { return transect.height(first, step); };
    for (int step = 0; step < length;) {
        const int level = height_at(step);
        int before = step - 1;
        int after = step + 1;
        while (before >= -hollow_width_max && height_at(before) == level) --before;
        while (after < length + hollow_width_max && height_at(after) == level) ++after;
        const bool is_walled =
            after - before - 1 <= hollow_width_max && height_at(before) > level && height_at(after) > level;
        for (; step < std::min(after, length); ++step) {
            if (is_walled) ++counts[transect.cell(first, step)];
        }
    }
}

TileDraft<std::uint8_t> hollows_of(const Grid2<std::int16_t>::Reader& heights, ChunkId tile) {
    TileDraft<std::uint8_t> counts{};
    const Box cells = heights.layout().cells(tile);
    const Int3 size = cells.size();
    const Transect rows(heights, cells.low, {1, 0, 0});
    const Transect columns(heights, cells.low, {0, 1, 0});
    for (int y = 0; y < size.y; ++y) count_walled(rows, Layout::index_in_tile(0, y), size.x, counts);
    for (int x = 0; x < size.x; ++x) count_walled(columns, Layout::index_in_tile(x, 0), size.y, counts);
    for (std::uint8_t& count : counts) count = count == 2 ? 1 : 0;
    return counts;
}

}  // namespace

Survey::Survey(Setup& setup, const Rules& rules)
    : rules_(&rules),
      tops_(setup.sleeps({.chunks_of = shelter, .watches = {terrain::material, roof, shelter, ground, surface}})),
      hollows_(setup.sleeps({.chunks_of = hollow, .watches = {ground, hollow}, .reach = hollow_width_max})) {
    setup.owns(shelter, "The height at which rain lands on each column, in voxels");
    declare_roofs(setup);
    setup.owns(surface, "The material that it lands on");
    setup.owns(ground, "The height of the top of each column's highest solid voxel");
    setup.owns(hollow, "1 where the ground is level and walled in, so that rain collects there");
}

void Survey::update_tops(Tick& tick) const {
    update_roofs(tick);
    const Lookout lookout(tick, *rules_);
    const auto shelters = tick.write(shelter);
    const auto grounds = tick.write(ground);
    const auto surfaces = tick.write(surface);
    const std::span<const ChunkId> tiles = tick.awake(tops_, [&](ChunkId tile) {
        const Tops tops = lookout.tops_of(tile);
        return differs(shelters, tile, tops.shelter) || differs(grounds, tile, tops.ground) ||
               differs(surfaces, tile, tops.surface);
    });
    for (const ChunkId tile : tiles) {
        const Tops tops = lookout.tops_of(tile);
        commit(shelters, tile, tops.shelter);
        commit(grounds, tile, tops.ground);
        commit(surfaces, tile, tops.surface);
    }
}

void Survey::update_hollows(Tick& tick) const {
    const auto heights = tick.read(ground);
    const auto hollows = tick.write(hollow);
    const auto is_stale = [&](ChunkId tile) { return differs(hollows, tile, hollows_of(heights, tile)); };
    for (const ChunkId tile : tick.awake(hollows_, is_stale)) commit(hollows, tile, hollows_of(heights, tile));
}

}  // namespace retick::sky
