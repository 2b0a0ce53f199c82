#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/schedule/view.hpp"

namespace retick::water {

/// Volumes and heights count 65,536 to a voxel.
inline constexpr std::int32_t voxel_units = 1 << 16;

// A span is a run of free voxels in a column, from a floor up to a ceiling. The layers of these grids are a column's
// spans, lowest first.
inline constexpr Grid2<std::int32_t> volume{"water.volume"};
inline constexpr Grid2<std::int16_t> floor{"water.floor"};
inline constexpr Grid2<std::int16_t> ceiling{"water.ceiling"};

/// The water that stands in one span, as heights above z = 0 in `voxel_units`. They are equal where it is dry.
struct Pool {
    std::int32_t bottom = 0;
    std::int32_t surface = 0;
};

/// Where the water is, for other systems and for presenters. It changes only with the three fields above.
class Pools {
public:
    explicit Pools(const View& view)
        : volume_(view.read(volume)), floor_(view.read(floor)), ceiling_(view.read(ceiling)) {}

    /// 0 when water is off.
    int layers() const { return volume_.layout().extent().z; }
    Pool at(int x, int y, int layer) const {
        const std::int32_t bottom = floor_.at(x, y, layer) * voxel_units;
        const std::int32_t room = std::max(0, ceiling_.at(x, y, layer) * voxel_units - bottom);
        return {bottom, bottom + std::min(volume_.at(x, y, layer), room)};
    }

private:
    Grid2<std::int32_t>::Reader volume_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
};

}  // namespace retick::water
