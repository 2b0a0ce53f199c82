#include "sim/systems/water/paces.hpp"

#include <algorithm>
#include <span>

#include "sim/systems/water/plain.hpp"

namespace retick::water {
namespace {

/// Less work than this is not worth waking a thread for.
constexpr int columns_per_task = 8192;
constexpr std::size_t tiles_per_plan_task = 32;
constexpr int part_rows = 8;

/// The substeps for `part_rows` of a tile's planes, from row `y` on.
int open_need(const Rules& rules, const Kernel& kernel, const Basin& basin, const Strip& tile, int y) {
    const Strip rows{tile.first + y * basin.arrays.stride, tile.width, std::min(part_rows, tile.rows - y)};
    const std::int32_t deepest = kernel.find_deepest(basin.arrays, rows);
    return substeps_needed(rules, deepest, kernel.find_speeds(basin.arrays, rows, deepest / 4));
}

/// The substeps for the spans with a roof, and for their faces.
[[gnu::flatten]] int covered_need(const Rules& rules, const Basin& basin) {
    const Arrays& arrays = basin.arrays;
    const auto depth_of = [&](int span) { return std::min(arrays.held[span], basin.top(span) - arrays.bottom[span]); };
    std::int32_t deepest = 0;
    for (const FaceBlock& block : basin.covered.blocks) {
        ReadAhead(basin.covered.blocks, block).members(&FaceBlock::near, &FaceBlock::far);
        for_each_lane(block.wet, [&](int lane) {
            deepest = std::max(deepest, std::max(depth_of(block.near[lane]), depth_of(block.far[lane])));
        });
    }
    Speeds speeds;
    for (const FaceBlock& block : basin.covered.blocks) {
        ReadAhead(basin.covered.blocks, block).members(&FaceBlock::id, &FaceBlock::near, &FaceBlock::far);
        for_each_lane(block.wet, [&](int lane) { note_speed(speeds, arrays, block.face(lane), deepest / 4); });
    }
    return substeps_needed(rules, deepest, speeds);
}

/// Water may reach the next tile within the tick, so each takes on the needs of those around it.
std::vector<int> shared_needs(const Basin& basin, std::span<const int> needs) {
    std::vector<int> shared(needs.size());
    for (std::size_t index = 0; index < needs.size(); ++index) {
        for (const int row : {-1, 0, 1}) {
            const int middle = basin.tiles[index].corner + row * tile_side * basin.arrays.stride;
            auto near = std::ranges::lower_bound(basin.tiles, middle - tile_side, {}, &Basin::Tile::corner);
            for (; near != basin.tiles.end() && near->corner <= middle + tile_side; ++near)
                shared[index] = std::max(shared[index], needs[near - basin.tiles.begin()]);
        }
    }
    return shared;
}

/// Joins the tiles that follow each other from west to east and have one stride, and cuts them into parts.
void add_parts(const Basin& basin, std::span<const int> strides, Timetable& table) {
    int columns = 0;
    for (std::size_t first = 0, end = 0; first < strides.size(); first = end) {
        Strip band = basin.tiles[first].strip();
        for (++end; end < strides.size() && strides[end] == strides[first] &&
                    basin.tiles[end].corner == band.first + band.width;
             ++end)
            band.width += basin.tiles[end].strip().width;
        for (int y = 0; y < band.rows; y += part_rows) {
            table.parts.push_back(
                {{band.first + y * basin.arrays.stride, band.width, std::min(part_rows, band.rows - y)},
                 strides[first]});
        }
        columns += band.width * band.rows;
    }
    table.parts_per_task = divide_up<std::size_t>(table.parts.size() * columns_per_task, columns);
}

}  // namespace

Timetable plan_tick(Tick& tick, const Rules& rules, const Kernel& kernel, const Basin& basin) {
    std::vector<int> needs(basin.tiles.size());
    tick.parallel_for(divide_up(needs.size(), tiles_per_plan_task), [&](std::size_t task) {
        // A few rows at a time across all of the task's tiles, as the processor reads ahead only along a row.
        const std::size_t end = std::min(needs.size(), (task + 1) * tiles_per_plan_task);
        for (int y = 0; y < tile_side; y += part_rows) {
            for (std::size_t index = task * tiles_per_plan_task; index < end; ++index)
                needs[index] = std::max(needs[index], open_need(rules, kernel, basin, basin.tiles[index].strip(), y));
        }
    });
    Timetable table{.substeps = std::max(std::ranges::max(needs), covered_need(rules, basin))};
    std::vector<int> strides = table.substeps > 1 ? shared_needs(basin, needs) : needs;
    for (int& stride : strides) {
        stride = std::min(table.substeps / stride, stride_max);
        table.is_mixed = table.is_mixed || stride > 1;
        table.tile_steps += divide_up(table.substeps, stride);
    }
    add_parts(basin, strides, table);
    return table;
}

}  // namespace retick::water
