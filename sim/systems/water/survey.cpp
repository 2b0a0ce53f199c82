#include "sim/systems/water/survey.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <vector>

#include "sim/space/materials.hpp"
#include "sim/systems/water/column.hpp"
#include "sim/systems/water/dirty_stacks.hpp"

namespace retick::water {
namespace {

constexpr Account spilled{"ledger.water_spilled"};

/// Bounds the memory that a whole new world's changes take.
constexpr std::size_t tiles_per_batch = 32;
constexpr int leaf_columns = leaf_side * leaf_side;
constexpr unsigned all_solid = (1U << leaf_side) - 1;

/// Finds a column's spans on the way up from the bedrock.
class Climb {
public:
    /// `solid` has a bit for each of the eight voxels from `z` up.
    void pass(int z, unsigned solid, int spans_kept) {
        for (unsigned edges = (solid ^ (solid << 1 | (in_solid_ ? 1 : 0))) & all_solid; edges != 0;
             edges &= edges - 1) {
            const auto height = static_cast<std::int16_t>(z + std::countr_zero(edges));
            in_solid_ = !in_solid_;
            if (!in_solid_) {
                floor_ = height;
            } else if (count_ < spans_kept - 1) {
                spans_[count_++] = {floor_, height};
            }
        }
    }

    const Spans& finish(int world_height) {
        spans_[count_] = {in_solid_ ? static_cast<std::int16_t>(world_height) : floor_, sky};
        return spans_;
    }

private:
    Spans spans_{};
    int count_ = 0;
    std::int16_t floor_ = 0;
    bool in_solid_ = true;
};

struct Reshaped {
    int x = 0;
    int y = 0;
    Spans spans;
};

/// Compares the stored spans with the terrain.
class Surveyor {
public:
    explicit Surveyor(const View& view)
        : materials_(&view.shared<Materials>()),
          terrain_(view.read(terrain::material)),
          floor_(view.read(floor)),
          ceiling_(view.read(ceiling)) {}

    /// Looks at the dirty stacks, and cleans those that are as stored. With `first_only` it stops at the
    /// first that is not.
    std::vector<Reshaped> changes_in(ChunkId tile, DirtyStacks::Stacks& dirty, bool first_only) const {
        std::vector<Reshaped> changes;
        const Int3 corner = floor_.layout().origin(tile);
        for (unsigned left = dirty; left != 0 && (changes.empty() || !first_only); left &= left - 1) {
            const int stack = std::countr_zero(left);
            const Int3 at = corner + Int3{stack % tile_stacks, stack / tile_stacks, 0} * leaf_side;
            if (floor_.layout().contains(at)) compare_stack(at, changes);
            if (changes.empty()) dirty &= static_cast<DirtyStacks::Stacks>(~(1U << stack));
        }
        return changes;
    }

private:
    enum class Filling : std::uint8_t { mixed, solid, free };

    int spans_kept() const { return floor_.layout().extent().z; }
    int height() const { return terrain_.layout().extent().z; }

    unsigned solid_bits(const MaterialId* run) const {
        unsigned bits = 0;
        for (int up = 0; up < leaf_side; ++up) bits |= static_cast<unsigned>(materials_->is_solid(run[up])) << up;
        return bits;
    }

    std::array<Climb, leaf_columns> climb_stack(Int3 corner) const {
        std::array<Climb, leaf_columns> climbs;
        Filling below = Filling::solid;
        for (int z = 0; z < height(); z += leaf_side) {
            const ChunkId leaf = terrain_.layout().leaf_of({corner.x, corner.y, z});
            const std::optional<MaterialId> uniform = terrain_.uniform(leaf);
            Filling filling = Filling::mixed;
            if (uniform) filling = materials_->is_solid(*uniform) ? Filling::solid : Filling::free;
            if (std::exchange(below, filling) == filling && filling != Filling::mixed) continue;
            const auto voxels = terrain_.leaf(leaf);
            unsigned bits = 0;
            for (int column = 0; column < leaf_columns; ++column) {
                const MaterialId* run = &voxels[column * leaf_side];
                // Most columns of a leaf are like the one before.
                if (column == 0 || std::memcmp(run, run - leaf_side, leaf_side) != 0) bits = solid_bits(run);
                climbs[column].pass(z, bits, spans_kept());
            }
        }
        return climbs;
    }

    void compare_stack(Int3 corner, std::vector<Reshaped>& changes) const {
        std::array<const std::int16_t*, spans_max> floors{};
        std::array<const std::int16_t*, spans_max> ceilings{};
        for (int layer = 0; layer < spans_kept(); ++layer) {
            floors[layer] = floor_.tile_at(corner.x, corner.y, layer).data();
            ceilings[layer] = ceiling_.tile_at(corner.x, corner.y, layer).data();
        }
        std::array<Climb, leaf_columns> climbs = climb_stack(corner);
        for (int column = 0; column < leaf_columns; ++column) {
            const Int3 at = corner + Layout::offset_in_leaf(column * leaf_side);
            if (!floor_.layout().contains(at)) continue;
            const Spans& spans = climbs[column].finish(height());
            const int cell = Layout::index_in_tile(at.x, at.y);
            int layer = 0;
            while (layer < spans_kept() && spans[layer] == Span{floors[layer][cell], ceilings[layer][cell]}) ++layer;
            if (layer < spans_kept()) changes.push_back({at.x, at.y, spans});
        }
    }

    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
};

/// Stores new spans, and moves the water into them.
class Reshaper {
public:
    explicit Reshaper(Tick& tick)
        : floor_(tick.write(floor)),
          ceiling_(tick.write(ceiling)),
          volume_(tick.write(volume)),
          rise_(tick.write(rise)),
          flow_x_(tick.write(flow_x)),
          flow_y_(tick.write(flow_y)) {}

    /// The columns are of one tile. Returns what was spilled.
    std::int64_t apply(std::span<const Reshaped> columns) const {
        if (columns.empty()) return 0;
        const int x = columns[0].x;
        const int y = columns[0].y;
        const bool wet = is_stored(volume_, x, y);
        const bool moving = is_stored(rise_, x, y) || is_stored(flow_x_, x, y) || is_stored(flow_y_, x, y) ||
                            is_stored(flow_x_, x - tile_side, y) || is_stored(flow_y_, x, y - tile_side);
        std::int64_t lost = 0;
        for (const Reshaped& column : columns) {
            const Spans before = exchange_spans(column);
            if (wet) lost += move_water(column, before);
            if (moving) halt(column, before);
        }
        return lost;
    }

private:
    int layers() const { return floor_.layout().extent().z; }

    static bool is_stored(const Grid2<std::int32_t>::Reader& grid, int x, int y) {
        for (int layer = 0; grid.layout().contains({x, y, layer}); ++layer) {
            if (grid.field().is_stored(grid.layout().tile_of(x, y, layer))) return true;
        }
        return false;
    }

    Spans exchange_spans(const Reshaped& column) const {
        const auto& [x, y, after] = column;
        Spans before{};
        for (int layer = 0; layer < layers(); ++layer) {
            before[layer] = {floor_.at(x, y, layer), ceiling_.at(x, y, layer)};
            if (before[layer] == after[layer]) continue;
            floor_.set(x, y, after[layer].floor, layer);
            ceiling_.set(x, y, after[layer].ceiling, layer);
        }
        return before;
    }

    std::int64_t move_water(const Reshaped& column, const Spans& before) const {
        const auto& [x, y, after] = column;
        Volumes volumes{};
        for (int layer = 0; layer < layers(); ++layer) volumes[layer] = volume_.at(x, y, layer);
        const Displaced displaced = displace(before, volumes, after);
        for (int layer = 0; layer < layers(); ++layer) volume_.set(x, y, displaced.volumes[layer], layer);
        return displaced.spilled;
    }

    /// From the first span that changed upwards, a layer may now stand for another face.
    void halt(const Reshaped& column, const Spans& before) const {
        const auto& [x, y, after] = column;
        const auto first = static_cast<int>(std::ranges::mismatch(before, after).in1 - before.begin());
        for (int layer = first; layer < face_layers(layers()); ++layer) {
            rise_.set(x, y, 0, layer);
            flow_x_.set(x, y, 0, layer);
            flow_x_.set(x - 1, y, 0, layer);
            flow_y_.set(x, y, 0, layer);
            flow_y_.set(x, y - 1, 0, layer);
        }
    }

    Grid2<std::int16_t>::Writer floor_;
    Grid2<std::int16_t>::Writer ceiling_;
    Grid2<std::int32_t>::Writer volume_;
    Grid2<std::int32_t>::Writer rise_;
    Grid2<std::int32_t>::Writer flow_x_;
    Grid2<std::int32_t>::Writer flow_y_;
};

}  // namespace

Survey::Survey(Setup& setup)
    : sleep_(setup.sleeps({.chunks_of = floor, .watches = {terrain::material, floor, ceiling}})) {
    setup.shared<Materials>();
    setup.books(spilled, "water", "Water that solids pressed into a span that could hold no more; never positive");
}

void Survey::update(Tick& tick) const {
    auto& dirty = tick.cache<DirtyStacks>();
    dirty.follow(tick);
    const Surveyor surveyor(tick);
    std::span<const ChunkId> tiles =
        tick.awake(sleep_, [&](ChunkId tile) { return !surveyor.changes_in(tile, dirty.of(tile), true).empty(); });
    std::int64_t lost = 0;
    while (!tiles.empty()) {
        std::vector<std::vector<Reshaped>> changes(std::min(tiles.size(), tiles_per_batch));
        tick.parallel_for(changes.size(), [&](std::size_t index) {
            changes[index] = surveyor.changes_in(tiles[index], dirty.of(tiles[index]), false);
        });
        const Reshaper reshaper(tick);
        for (const std::vector<Reshaped>& columns : changes) lost += reshaper.apply(columns);
        tiles = tiles.subspan(changes.size());
    }
    dirty.follow_spans(tick, 0);
    if (lost == 0) return;
    tick.book(spilled, -lost);
    tick.warn(fmt::format("{} voxels of water were spilled: solids pressed more than {} into one span",
                          Decimal::ratio(lost, voxel_units).to_string(), volume_max / voxel_units));
}

}  // namespace retick::water
