#pragma once

#include <span>
#include <vector>

#include "sim/space/hand_overs.hpp"
#include "sim/systems/collapse/fields.hpp"
#include "sim/systems/collapse/rules.hpp"

namespace retick::collapse {

/// What has lost its support. No voxel is listed twice.
struct Findings {
    std::vector<terrain::Loosen> chunks;
    /// Plants whose ground has gone, as edits that remove them.
    std::vector<terrain::Edit> uprooted;
    std::int64_t voxels_visited = 0;
};

/// Flood fills from the voxels beside each cut. Each finding has the stroke of the first cut that led to it.
Findings find_floating(const View& view, const Rules& rules, std::span<const Cut> around);

}  // namespace retick::collapse
