#include "sim/systems/water/storage.hpp"

#include "sim/engine/state/digest.hpp"
#include "sim/engine/state/draft.hpp"
#include "sim/engine/state/fresh_digests.hpp"

namespace retick::water {
namespace {

using Plane = Grid2<std::int32_t>;

constexpr std::size_t tiles_per_task = 8;
/// One field of so many tiles is stored row by row across them all, as the processor reads ahead only along a row.
constexpr std::size_t tiles_per_batch_stored = 16;
constexpr std::size_t batches_per_task = 3;
/// The chunks of fewer tiles are still in a cache when the hash comes to them.
constexpr std::size_t tiles_beyond_cache = 128;
constexpr std::size_t row_bytes = tile_side * sizeof(std::int32_t);

/// The fields that a basin holds. Those of faces come first, in pairs by axis, and the flows are only written.
constexpr std::array<Plane, 6> basin_fields{velocity_x, velocity_y, flow_x, flow_y, volume, pressure};
enum BasinField : std::uint8_t { of_velocity_x, of_velocity_y, of_flow_x, of_flow_y, of_volume, of_pressure };

/// Where one field of a tile lies in a basin.
struct Mirror {
    Mirror(const Basin& basin, const Basin::Tile& tile, std::size_t field)
        : array(field == of_volume  ? basin.arrays.held
                : field < of_flow_x ? basin.arrays.velocity
                                    : basin.arrays.total),
          corner(tile.corner + (field < of_volume && field % 2 == 1 ? basin.arrays.plane : 0)),
          patches(field < of_volume ? tile.faces[field % 2] : tile.spans),
          layers(field < of_volume ? tile.face_layers : tile.span_layers) {}

    /// Not for the pressure, which is in the covers.
    std::int32_t* array;
    int corner;
    std::span<const Patch> patches;
    int layers;
};

void load_tile(const View& view, Basin& basin, Basin::Tile& tile) {
    if (std::exchange(tile.is_stored, false)) return;
    for (const BasinField field : {of_velocity_x, of_velocity_y, of_volume, of_pressure}) {
        const Plane::Reader grid = view.read(basin_fields[field]);
        const Mirror mirror(basin, tile, field);
        const std::int32_t* cells = grid.tile(tile.id).data();
        for (int y = 0; field != of_pressure && y < tile_side; ++y)
            std::memcpy(mirror.array + mirror.corner + y * basin.arrays.stride, cells + y * tile_side, row_bytes);
        const ChunkId layer_tiles = grid.layout().tile_of(0, 0, 1);
        int layer = 0;
        for (const Patch& patch : mirror.patches) {
            if (std::exchange(layer, patch.layer) != patch.layer)
                cells = grid.tile(tile.id + layer * layer_tiles).data();
            const std::int32_t value = cells[patch.cell];
            if (field != of_pressure) {
                mirror.array[patch.index] = value;
            } else if (basin.is_covered(patch.index)) {
                basin.cover(patch.index).pressure = value;
            }
        }
    }
}

/// A value that differs from the one in its field.
struct Change {
    ChunkId chunk = 0;
    int cell = 0;
    std::int32_t value = 0;
};

/// Stands for the layers of a tile that are not written whole.
constexpr int other_layers = -1;

/// A chunk that is to be written, or the `other_layers`.
struct Target {
    const Basin::Tile* tile = nullptr;
    std::size_t field = 0;
    int layer = 0;
    ChunkId chunk = 0;
    /// Its place in the field if it was handed out beforehand. Otherwise `changed` takes its cells if they differ.
    std::int32_t* cells = nullptr;
    std::vector<std::int32_t> changed;
    /// Of the `other_layers`.
    std::vector<Change> changes;
    bool is_empty = false;
    std::uint64_t digest = 0;

    /// Whether it starts as a copy of a plane.
    bool is_in_plane() const { return layer == 0 && field != of_pressure; }
};

/// The rows of a chunk, and where they lie in a plane.
struct PlaneCopy {
    PlaneCopy(const Basin& basin, const Target& target, std::int32_t* cells) : to(cells) {
        const Mirror mirror(basin, *target.tile, target.field);
        from = mirror.array + mirror.corner;
    }

    const std::int32_t* from = nullptr;
    std::int32_t* to;
};

void copy_rows(std::span<const PlaneCopy> copies, int stride) {
    for (int y = 0; y < tile_side; ++y) {
        for (const PlaneCopy& copy : copies) std::memcpy(copy.to + y * tile_side, copy.from + y * stride, row_bytes);
    }
}

/// Most roofs and the tops of most trees are dry, or hold a film that stays. So the layers above a plane are written
/// value by value, unless they hold a flow or a pressure.
bool is_written_whole(const Plane::Reader& grid, std::size_t field, int layer, ChunkId chunk) {
    return (layer == 0 && field != of_pressure) || (field != of_volume && grid.field().is_stored(chunk));
}

std::int32_t pressure_of(const Basin& basin, int span) {
    return basin.is_covered(span) ? basin.cover(span).pressure : 0;
}

/// In layer 0, `cells` comes with the plane's rows.
[[gnu::flatten]] void patch_chunk(const Basin& basin, const Target& target, std::int32_t* cells) {
    const Mirror mirror(basin, *target.tile, target.field);
    if (!target.is_in_plane()) {
        std::memset(cells, 0, tile_side * row_bytes);
    } else if (target.field != of_volume) {
        for (const std::int16_t cell : target.tile->lifted[target.field % 2]) cells[cell] = 0;
    }
    for (const Patch& patch : std::ranges::equal_range(mirror.patches, target.layer, {}, &Patch::layer))
        cells[patch.cell] = target.field == of_pressure ? pressure_of(basin, patch.index) : mirror.array[patch.index];
}

[[gnu::flatten]] void find_changes(const Plane::Reader& grid, const Basin& basin, Target& target) {
    const Mirror mirror(basin, *target.tile, target.field);
    for (std::span<const Patch> left = mirror.patches; !left.empty();) {
        const int layer = left.front().layer;
        const ChunkId chunk = target.chunk + layer * grid.layout().tile_of(0, 0, 1);
        if (is_written_whole(grid, target.field, layer, chunk)) {
            left = {std::ranges::upper_bound(left, layer, {}, &Patch::layer), left.end()};
            continue;
        }
        const std::int32_t* cells = grid.tile(chunk).data();
        for (const bool is_pressure = target.field == of_pressure; !left.empty() && left.front().layer == layer;
             left = left.subspan(1)) {
            const Patch& patch = left.front();
            const std::int32_t value = is_pressure ? pressure_of(basin, patch.index) : mirror.array[patch.index];
            if (value != cells[patch.cell]) target.changes.push_back({chunk, patch.cell, value});
        }
    }
}

void store_chunk(const Plane::Reader& grid, const Basin& basin, Target& target) {
    if (target.layer == other_layers) return find_changes(grid, basin, target);
    if (target.cells != nullptr) {
        patch_chunk(basin, target, target.cells);
        target.is_empty = !holds_any(grid, target.chunk);
        if (basin.tiles.size() >= tiles_beyond_cache) target.digest = digest_bytes(grid.field().bytes(target.chunk));
        return;
    }
    TileDraft<std::int32_t> draft;
    if (target.is_in_plane()) copy_rows(std::array{PlaneCopy(basin, target, draft.data())}, basin.arrays.stride);
    patch_chunk(basin, target, draft.data());
    if (differs(grid, target.chunk, draft)) target.changed.assign(draft.begin(), draft.end());
}

/// Lists the chunks of one field of some tiles, and hands out those that are sure to be written.
void add_targets(const Plane::Writer& grid, std::size_t field, const Basin& basin, std::span<const Basin::Tile> tiles,
                 std::span<const ChunkId> restless, std::vector<Target>& targets) {
    const ChunkId layer_tiles = grid.layout().tile_of(0, 0, 1);
    for (const Basin::Tile& tile : tiles) {
        const bool is_restless = std::ranges::binary_search(restless, tile.id);
        const Mirror mirror(basin, tile, field);
        for (int layer = 0; layer < mirror.layers; ++layer) {
            const ChunkId chunk = tile.id + layer * layer_tiles;
            if (!is_written_whole(grid, field, layer, chunk)) continue;
            const bool is_sure = is_restless && grid.field().is_stored(chunk);
            targets.push_back({&tile, field, layer, chunk, is_sure ? grid.edit(chunk).data() : nullptr});
        }
        if (!mirror.patches.empty()) targets.push_back({&tile, field, other_layers, tile.id});
    }
}

void apply_changes(const Plane::Writer& grid, std::span<const Change> changes) {
    for (std::size_t index = 0; index < changes.size();) {
        const ChunkId chunk = changes[index].chunk;
        const Plane::Writer::Chunk cells = grid.edit(chunk);
        for (; index < changes.size() && changes[index].chunk == chunk; ++index)
            cells[changes[index].cell] = changes[index].value;
        grid.compact(chunk);
    }
}

void store_batch(std::span<const Plane::Writer> grids, const Basin& basin, std::span<Target> batch) {
    std::vector<PlaneCopy> copies;
    copies.reserve(tiles_per_batch_stored);
    for (const Target& target : batch) {
        if (target.cells != nullptr && target.is_in_plane()) copies.emplace_back(basin, target, target.cells);
    }
    copy_rows(copies, basin.arrays.stride);
    for (Target& target : batch) store_chunk(grids[target.field], basin, target);
}

}  // namespace

void load_basin(Tick& tick, Basin& basin) {
    tick.parallel_for(
        basin.tiles.size(), [&](std::size_t index) { load_tile(tick, basin, basin.tiles[index]); }, tiles_per_task);
}

void store_basin(Tick& tick, const Basin& basin, std::span<const ChunkId> restless) {
    std::vector<Plane::Writer> grids;
    for (const Plane& field : basin_fields) grids.push_back(tick.write(field));
    std::vector<Target> targets;
    targets.reserve(grids.size() * basin.tiles.size());
    std::vector<std::size_t> starts{0};
    for (std::span<const Basin::Tile> left = basin.tiles; !left.empty();) {
        const auto tiles = left.first(std::min(left.size(), tiles_per_batch_stored));
        left = left.subspan(tiles.size());
        for (std::size_t field = 0; field < grids.size(); ++field) {
            add_targets(grids[field], field, basin, tiles, restless, targets);
            starts.push_back(targets.size());
        }
    }
    tick.parallel_for(
        starts.size() - 1,
        [&](std::size_t index) {
            store_batch(grids, basin, std::span(targets).subspan(starts[index], starts[index + 1] - starts[index]));
        },
        basin.tiles.size() > tiles_per_task ? batches_per_task : grids.size());
    for (const Target& target : targets) {
        if (!target.changed.empty()) std::ranges::copy(target.changed, grids[target.field].edit(target.chunk).begin());
        if (!target.changed.empty() || target.is_empty) grids[target.field].compact(target.chunk);
        apply_changes(grids[target.field], target.changes);
    }
    if (basin.tiles.size() < tiles_beyond_cache) return;
    for (std::size_t field = 0; field < grids.size(); ++field) {
        const std::span<std::uint64_t> digests = tick.cache<FreshDigests>().of(grids[field].field());
        for (const Target& target : targets) {
            if (target.field == field && target.cells != nullptr && !target.is_empty)
                digests[target.chunk] = target.digest;
        }
    }
}

}  // namespace retick::water
