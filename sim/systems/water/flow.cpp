#include "sim/systems/water/flow.hpp"

#include <vector>

#include "sim/engine/state/draft.hpp"
#include "sim/engine/state/fresh_digests.hpp"
#include "sim/systems/water/kernel.hpp"

namespace retick::water {
namespace {

constexpr std::size_t tiles_per_task = 4;
/// The chunks of fewer tiles are still in a cache when the hash comes to them.
constexpr std::size_t tiles_beyond_cache = 128;

/// Whether water moved in the last tick, which spares a trial step.
bool is_moving(const Inputs& inputs, ChunkId tile) {
    const Field& field = *inputs.moving[moving_rise];
    for (ChunkId chunk = tile; chunk < (*inputs.rims)[moving_rise].chunks_used(); chunk += inputs.layer_tiles) {
        if (holds_any(Grid2<std::int32_t>::Reader(field), chunk)) return true;
    }
    return false;
}

/// Claims the chunks that take memory already. Most of the others will stay zero, and are left until one does not.
void claim_stored(const Grid2<std::int32_t>::Writer& grid, const Inputs& inputs, std::span<const ChunkId> tiles,
                  Rims& rims) {
    for (ChunkId first = 0; first < rims.chunks_used(); first += inputs.layer_tiles) {
        for (const ChunkId tile : tiles) {
            if (grid.field().is_stored(first + tile)) rims.claim(first + tile, grid.edit(first + tile).data());
        }
    }
}

void store(Tick& tick, const Change& change) {
    const auto grid = tick.write(moving_fields[change.field]);
    std::ranges::copy(change.cells, grid.edit(change.chunk).begin());
    grid.compact(change.chunk);
}

}  // namespace

Flow::Flow(Setup& setup, const Rules& rules)
    : rules_(rules),
      sleep_(setup.sleeps(
          {.chunks_of = volume, .watches = {volume, rise, flow_x, flow_y, floor, ceiling}, .reach = halo})) {}

void Flow::step(Tick& tick) const {
    auto& rims = tick.cache<AllRims>();
    Inputs inputs(tick, rules_, rims, tick.cache<Beds>());
    const bool simd = tick.may_use_simd();
    // Nothing is claimed yet, so a step is only a trial.
    const std::span<const ChunkId> tiles = tick.awake(
        sleep_, [&](ChunkId tile) { return is_moving(inputs, tile) || !step_tile(inputs, tile, simd).empty(); });
    tick.count("tiles_awake", std::ssize(tiles));
    if (tiles.empty()) return;

    for (std::size_t field = 0; field < rims.size(); ++field) {
        claim_stored(tick.write(moving_fields[field]), inputs, tiles, rims[field]);
    }
    inputs.beds->note_addresses(tiles);
    inputs.takes_digests = tiles.size() >= tiles_beyond_cache;
    std::vector<std::vector<Change>> changes(tiles.size());
    tick.parallel_for(
        tiles.size(), [&](std::size_t index) { changes[index] = step_tile(inputs, tiles[index], simd); },
        tiles_per_task);
    for (std::size_t field = 0; field < rims.size(); ++field) {
        const Field& written = *inputs.moving[field];
        rims[field].end(written,
                        inputs.takes_digests ? tick.cache<FreshDigests>().of(written) : std::span<std::uint64_t>());
    }
    for (const std::vector<Change>& of_tile : changes) {
        for (const Change& change : of_tile) store(tick, change);
    }
}

}  // namespace retick::water
