#include "sim/systems/water/basins.hpp"

#include <optional>

#include "sim/engine/state/draft.hpp"

namespace retick::water {
namespace {

/// A front crosses fewer columns than this in a tick, unless the voxels are very small for their gravity.
constexpr int front_reach = 8;
constexpr std::int64_t front_gravity_max = (std::int64_t{1} << 32) / 10;

/// Whether any span in some columns of one tile holds more than a film.
bool is_wet_in(const View& view, const Rules& rules, const Box& columns) {
    const auto volumes = view.read(volume);
    const auto ceilings = view.read(ceiling);
    const Layout& layout = volumes.layout();
    for (Int3 at = columns.low; layout.contains(at); ++at.z) {
        const ChunkId chunk = layout.tile_of(at.x, at.y, at.z);
        if (at.z > 0 && !holds_any(ceilings, chunk)) break;
        if (!volumes.field().is_stored(chunk)) continue;
        const auto cells = volumes.tile(chunk);
        for (int y = columns.low.y; y <= columns.high.y; ++y) {
            const auto row = cells.subspan(Layout::index_in_tile(at.x, y), columns.size().x);
            if (std::ranges::max(row) >= rules.film) return true;
        }
    }
    return false;
}

/// Whether water could cross between a tile and one of the eight around it.
bool may_share_water(const View& view, const Rules& rules, const Box& own, const Box& other) {
    return rules.gravity > front_gravity_max || is_wet_in(view, rules, own.clipped(other.grown(front_reach))) ||
           is_wet_in(view, rules, other.clipped(own.grown(1)));
}

/// Takes the largest of the last tick's basins that lies mostly in a group, or else makes a new one.
Basin take_kin(std::span<Basin> old, std::span<const ChunkId> group) {
    const auto is_in_group = [&](const Basin::Tile& tile) { return std::ranges::binary_search(group, tile.id); };
    Basin* kin = nullptr;
    for (Basin& basin : old) {
        const bool is_larger = kin == nullptr || basin.tiles.size() > kin->tiles.size();
        if (is_larger && 2 * std::ranges::count_if(basin.tiles, is_in_group) > std::ssize(basin.tiles)) kin = &basin;
    }
    return kin != nullptr ? std::exchange(*kin, {}) : Basin();
}

/// The tiles to lay a basin out with, unless it can serve a group as it is. In rain, tiles wake and fall asleep on
/// every tick, so it keeps those that have left it while they are no more than the rest. Both lists are in order.
std::optional<std::vector<ChunkId>> new_layout(const Basin& basin, std::span<const ChunkId> group,
                                               std::span<const ChunkId> reshaped) {
    std::vector<ChunkId> laid;
    for (const std::vector<Basin::Tile>* tiles : {&basin.tiles, &basin.idle}) {
        for (const Basin::Tile& tile : *tiles) laid.push_back(tile.id);
    }
    std::ranges::stable_sort(laid);
    const bool is_stale =
        std::erase_if(laid, [&](ChunkId tile) { return std::ranges::binary_search(reshaped, tile); }) > 0;
    std::vector<ChunkId> both;
    std::ranges::set_union(laid, group, std::back_inserter(both));
    if (both.size() > 2 * group.size()) return std::vector(group.begin(), group.end());
    return is_stale || both.size() > laid.size() ? std::optional(both) : std::nullopt;
}

}  // namespace

std::span<Basin> Basins::around(const View& view, const Rules& rules, std::span<const ChunkId> restless) {
    const Layout& layout = view.read(floor).layout();
    marks_.resize(layout.tile_of(0, 0, 1));
    std::vector<ChunkId> reshaped;
    for (auto& [grid, cursor] : cursors_) {
        for (const ChunkId chunk : view.read(grid).field().changed_since(cursor))
            reshaped.push_back(static_cast<ChunkId>(chunk % marks_.size()));
    }
    std::ranges::stable_sort(reshaped);

    const std::vector<ChunkId> rewritten = rewritten_tiles(view);
    for (const ChunkId tile : rewritten) marks_[tile] = 1;
    for (Basin& basin : basins_) {
        for (Basin::Tile& tile : basin.tiles) tile.is_stored = tile.is_stored && marks_[tile.id] == 0;
    }
    for (const ChunkId tile : rewritten) marks_[tile] = 0;

    std::vector<Basin> old = std::exchange(basins_, {});
    for (const std::vector<ChunkId>& group : groups_of(view, rules, restless)) {
        Basin& basin = basins_.emplace_back(take_kin(old, group));
        if (const std::optional<std::vector<ChunkId>> tiles = new_layout(basin, group, reshaped))
            basin.shape(view, *tiles);
        basin.select(view, group);
        if (reshaped.empty()) continue;
        // A tile beyond the basin may have changed.
        for (Basin::Tile& tile : basin.tiles) tile.face_layers = face_layers_in(view, tile.id);
        for (FaceTable* table : basin.tables()) {
            for (FaceNotes& notes : table->notes) notes.hole = notes.shaft = {};
        }
    }
    return basins_;
}

void Basins::note_stored(const View& view) {
    rewritten_tiles(view);  // by the basins themselves
    for (Basin& basin : basins_) {
        for (Basin::Tile& tile : basin.tiles) tile.is_stored = true;
    }
}

std::vector<ChunkId> Basins::rewritten_tiles(const View& view) {
    std::vector<ChunkId> tiles;
    std::vector<ChunkId> chunks;
    for (auto& [grid, cursor] : water_cursors_) {
        view.read(grid).field().collect_changes(cursor, chunks);
        for (const ChunkId chunk : chunks) tiles.push_back(chunk % static_cast<ChunkId>(marks_.size()));
    }
    return tiles;
}

std::vector<std::vector<ChunkId>> Basins::groups_of(const View& view, const Rules& rules,
                                                    std::span<const ChunkId> restless) {
    const Layout& layout = view.read(floor).layout();
    const int width = layout.tiles().x;
    const auto for_each_around = [&](ChunkId tile, const auto& visit) {
        const int x = static_cast<int>(tile) % width;
        const int y = static_cast<int>(tile) / width;
        Box{{x - 1, y - 1, 0}, {x + 1, y + 1, 0}}.clipped(Box::of_size(layout.tiles())).for_each([&](Int3 at) {
            visit(static_cast<ChunkId>(at.y * width + at.x));
        });
    };
    for (const ChunkId tile : restless) marks_[tile] = 1;
    for (const ChunkId tile : restless) {
        for_each_around(tile, [&](ChunkId near) {
            if (marks_[near] == 0 && may_share_water(view, rules, layout.cells(tile), layout.cells(near)))
                marks_[near] = 1;
        });
    }
    std::vector<std::vector<ChunkId>> groups;
    for (const ChunkId seed : restless) {
        if (std::exchange(marks_[seed], 0) == 0) continue;
        std::vector<ChunkId>& group = groups.emplace_back(1, seed);
        for (std::size_t next = 0; next < group.size(); ++next) {
            for_each_around(group[next], [&](ChunkId near) {
                if (std::exchange(marks_[near], 0) != 0) group.push_back(near);
            });
        }
        std::ranges::stable_sort(group);
    }
    return groups;
}

}  // namespace retick::water
