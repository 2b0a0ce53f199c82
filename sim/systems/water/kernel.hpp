#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/systems/water/beds.hpp"
#include "sim/systems/water/rims.hpp"
#include "sim/systems/water/rules.hpp"

namespace retick::water {

/// The fields that a step writes. The two flows come first, so that an axis is also an index.
inline constexpr std::array<Grid2<std::int32_t>, 4> moving_fields{flow_x, flow_y, volume, rise};
enum Moving : std::uint8_t { moving_x, moving_y, moving_volume, moving_rise };

using AllRims = std::array<Rims, moving_fields.size()>;

/// All that a step reads. Making it brings the caches up to date.
struct Inputs {
    Inputs(const View& view, const Rules& settings, AllRims& claims, Beds& all_beds);

    Rules rules;
    AllRims* rims;
    Beds* beds;
    Layout layout;
    /// Tiles in a layer, and so the step in chunk id from one layer to the next.
    ChunkId layer_tiles;
    const Field* floors;
    const Field* ceilings;
    std::array<const Field*, moving_fields.size()> moving{};
    /// For each of those, the layers from this one up hold nothing anywhere.
    std::array<int, moving_fields.size()> stored_layers{};
    /// Whether to fill in `Rims::Entry::digest`.
    bool takes_digests = false;
};

/// A chunk's new cells, for the caller to store; none when it was written in place, and is now all zero.
struct Change {
    Moving field;
    ChunkId chunk;
    std::vector<std::int32_t> cells;
};

/// Works out a tile's next state in all its layers. Chunks that are claimed in `inputs.rims` are written in place.
/// Returns the other chunks that change, and those of the claimed ones that can be freed.
std::vector<Change> step_tile(const Inputs& inputs, ChunkId tile, bool may_use_simd);

}  // namespace retick::water
