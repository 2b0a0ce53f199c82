#include "sim/systems/water/survey.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/space/materials.hpp"
#include "sim/systems/water/column.hpp"
#include "sim/systems/water/dirty_stacks.hpp"
#include "sim/systems/water/drops.hpp"
#include "sim/systems/water/reservoirs.hpp"
#include "sim/systems/water/sag.hpp"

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
    void pass(int z, unsigned solid) {
        for (unsigned edges = (solid ^ (solid << 1 | (in_solid_ ? 1 : 0))) & all_solid; edges != 0;
             edges &= edges - 1) {
            const auto height = static_cast<std::int16_t>(z + std::countr_zero(edges));
            in_solid_ = !in_solid_;
            if (!in_solid_) {
                floor_ = height;
            } else {
                spans_.covered.push_back({floor_, height});
            }
        }
    }

    const Spans& finish(int world_height) {
        spans_.open = {in_solid_ ? static_cast<std::int16_t>(world_height) : floor_, sky};
        return spans_;
    }

private:
    Spans spans_;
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
          moored_(view.read(moored)),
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

    int height() const { return terrain_.layout().extent().z; }

    unsigned solid_bits(const MaterialId* run) const {
        unsigned bits = 0;
        for (int up = 0; up < leaf_side; ++up) bits |= static_cast<unsigned>(materials_->is_solid(run[up])) << up;
        return bits;
    }

    static unsigned moored_bits(const Held* run) {
        unsigned bits = 0;
        for (int up = 0; up < leaf_side; ++up) bits |= static_cast<unsigned>(run[up] != Held::no) << up;
        return bits;
    }

    std::array<Climb, leaf_columns> climb_stack(Int3 corner) const {
        std::array<Climb, leaf_columns> climbs;
        Filling below = Filling::solid;
        for (int z = 0; z < height(); z += leaf_side) {
            const ChunkId leaf = terrain_.layout().leaf_of({corner.x, corner.y, z});
            const std::optional<MaterialId> uniform = terrain_.uniform(leaf);
            Filling filling = Filling::mixed;
            const Held* things = moored_.field().is_stored(leaf) ? moored_.leaf(leaf).data() : nullptr;
            if (uniform && things == nullptr) filling = materials_->is_solid(*uniform) ? Filling::solid : Filling::free;
            if (std::exchange(below, filling) == filling && filling != Filling::mixed) continue;
            const auto voxels = terrain_.leaf(leaf);
            unsigned bits = 0;
            for (int column = 0; column < leaf_columns; ++column) {
                const MaterialId* run = &voxels[column * leaf_side];
                // Most columns of a leaf are like the one before.
                if (column == 0 || std::memcmp(run, run - leaf_side, leaf_side) != 0) bits = solid_bits(run);
                climbs[column].pass(z, things != nullptr ? bits | moored_bits(things + column * leaf_side) : bits);
            }
        }
        return climbs;
    }

    void compare_stack(Int3 corner, std::vector<Reshaped>& changes) const {
        // Up to and with the first layer in which the tile has no span.
        std::vector<std::pair<const std::int16_t*, const std::int16_t*>> sheets;
        const ChunkId layer_tiles = floor_.layout().tile_of(0, 0, 1);
        for (ChunkId chunk = floor_.layout().tile_of(corner.x, corner.y);; chunk += layer_tiles) {
            sheets.emplace_back(floor_.tile(chunk).data(), ceiling_.tile(chunk).data());
            if (!holds_any(floor_, chunk) && !holds_any(ceiling_, chunk)) break;
        }
        std::array<Climb, leaf_columns> climbs = climb_stack(corner);
        for (int column = 0; column < leaf_columns; ++column) {
            const Int3 at = corner + Layout::offset_in_leaf(column * leaf_side);
            if (!floor_.layout().contains(at)) continue;
            const Spans& spans = climbs[column].finish(height());
            const int cell = Layout::index_in_tile(at.x, at.y);
            int layer = 0;
            while (layer < std::ssize(sheets) &&
                   spans[layer] == Span{sheets[layer].first[cell], sheets[layer].second[cell]})
                ++layer;
            if (layer < std::ssize(sheets)) changes.push_back({at.x, at.y, spans});
        }
    }

    const Materials* materials_;
    Grid3<MaterialId>::Reader terrain_;
    Grid3<Held>::Reader moored_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
};

/// Stores new spans, and moves the water into them.
class Reshaper {
public:
    Reshaper(Tick& tick, Sink sink)
        : sink_(sink),
          sag_(tick.write(sag)),
          floor_(tick.write(floor)),
          ceiling_(tick.write(ceiling)),
          volume_(tick.write(volume)),
          pressure_(tick.write(pressure)),
          faces_{{{tick.write(flow_x), tick.write(velocity_x)}, {tick.write(flow_y), tick.write(velocity_y)}}} {}

    /// The columns are of one tile. Returns what was spilled.
    std::int64_t apply(std::span<const Reshaped> columns, std::vector<Drop>& falling) {
        if (columns.empty()) return 0;
        const Int3 at{columns[0].x, columns[0].y, 0};
        const int layers = layers_in(floor_, at, layers_in(ceiling_, at));
        const int wet_layers = layers_in(volume_, at, layers_in(pressure_, at));
        int moving_layers = 0;
        for (const int axis : {0, 1}) {
            for (const Plane& grid : faces_[axis])
                moving_layers =
                    layers_in(grid, at - Int3{1 - axis, axis, 0} * tile_side, layers_in(grid, at, moving_layers));
        }
        std::int64_t lost = 0;
        for (const Reshaped& column : columns) {
            const int first = exchange_spans(column, std::max({layers, wet_layers, column.spans.size()}));
            if (wet_layers > 0) lost += move_water(column, first, falling);
            halt(column, first, std::max(wet_layers, moving_layers));
        }
        return lost;
    }

private:
    using Plane = Grid2<std::int32_t>::Writer;

    /// One more than the highest layer that is stored in the tile of a column, or `least`.
    template <class Grid>
    static int layers_in(const Grid& grid, Int3 at, int least = 0) {
        if (!grid.layout().contains(at)) return least;
        int count = grid.layout().extent().z;
        while (count > least && !grid.field().is_stored(grid.layout().tile_of(at.x, at.y, count - 1))) --count;
        return std::max(count, least);
    }

    /// Fills `before_`, and returns the first layer that changes.
    int exchange_spans(const Reshaped& column, int layers) {
        const auto& [x, y, after] = column;
        before_.clear();
        int first = layers;
        for (int layer = 0; layer < layers; ++layer) {
            before_.push_back({{floor_.at(x, y, layer), ceiling_.at(x, y, layer)},
                               volume_.at(x, y, layer),
                               sag_.at(x, y, layer).hollow()});
            if (before_.back().span == after[layer]) continue;
            first = std::min(first, layer);
            floor_.set(x, y, after[layer].floor, layer);
            ceiling_.set(x, y, after[layer].ceiling, layer);
        }
        return first;
    }

    std::int64_t move_water(const Reshaped& column, int first, std::vector<Drop>& falling) const {
        const auto& [x, y, after] = column;
        const Displaced moved = displace(before_, after, sink_);
        for (int layer = 0; layer < std::ssize(before_); ++layer) {
            volume_.set(x, y, layer < after.size() ? moved.volumes[layer] : 0, layer);
            if (layer < first) continue;
            const std::int32_t hollow = layer < after.size() ? moved.hollows[layer] : 0;
            sag_.set(x, y, {-hollow, hollow > 0 && before_[layer].hollow > 0 ? sag_.at(x, y, layer).speed : 0}, layer);
        }
        const Vec3 middle = Vec3::centre_of({x, y, 0});
        for (const Pool& pool : moved.falling)
            falling.push_back({{middle.x, middle.y, {pool.bottom}}, {}, pool.depth()});
        return moved.spilled;
    }

    /// From the first span that changed upwards, a layer may now stand for another span or face.
    void halt(const Reshaped& column, int first, int layers) const {
        for (int layer = first; layer < layers; ++layer) {
            pressure_.set(column.x, column.y, 0, layer);
            for (const int axis : {0, 1}) {
                for (const Plane& grid : faces_[axis]) {
                    grid.set(column.x, column.y, 0, layer);
                    grid.set(column.x - 1 + axis, column.y - axis, 0, layer);
                }
            }
        }
    }

    Sink sink_;
    Grid2<Sag>::Writer sag_;
    Grid2<std::int16_t>::Writer floor_;
    Grid2<std::int16_t>::Writer ceiling_;
    Plane volume_;
    Plane pressure_;
    /// By axis.
    std::array<std::array<Plane, 2>, 2> faces_;
    std::vector<Reservoir> before_;
};

/// The box around each tile's changes, where there is water near.
std::vector<Box> wet_boxes_of(const View& view, std::span<const std::vector<Reshaped>> changes) {
    std::vector<Box> boxes;
    for (const std::vector<Reshaped>& columns : changes) {
        if (columns.empty()) continue;
        Box box{{columns[0].x, columns[0].y, 0}, {columns[0].x, columns[0].y, 0}};
        for (const Reshaped& column : columns) box = box.joined({{column.x, column.y, 0}, {column.x, column.y, 0}});
        if (WetTiles(view).meet(box.grown(1))) boxes.push_back(box);
    }
    return boxes;
}

}  // namespace

Survey::Survey(Setup& setup)
    : sleep_(setup.sleeps({.chunks_of = floor, .watches = {terrain::material, moored, floor, ceiling}})) {
    setup.shared<Materials>();
    setup.books(spilled, "water", "Water that solids pressed into a span that could hold no more; never positive");
}

void Survey::update(Tick& tick, Sink sink) const {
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
        Reshaper reshaper(tick, sink);
        std::vector<Drop> falling;
        for (const std::vector<Reshaped>& columns : changes) lost += reshaper.apply(columns, falling);
        launch(tick, falling);
        note_disturbed(tick, wet_boxes_of(tick, changes));
        tiles = tiles.subspan(changes.size());
    }
    dirty.follow_spans(tick, 0);
    if (lost == 0) return;
    tick.book(spilled, -lost);
    tick.warn(fmt::format("{} voxels of water were spilled: solids pressed more than {} into one span",
                          Decimal::ratio(lost, voxel_units).to_string(), volume_max / voxel_units));
}

}  // namespace retick::water
