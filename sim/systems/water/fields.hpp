#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/engine/schedule/view.hpp"
#include "sim/space/media.hpp"

namespace retick::water {

/// Volumes and heights count 65,536 to a voxel.
inline constexpr int voxel_bits = 16;
/// A voxel's volume, or its height.
inline constexpr std::int32_t voxel_units = 1 << voxel_bits;

/// The world has no lid: the highest span of every column, even of a solid one, reaches up to this height.
inline constexpr std::int16_t sky = 4096;

// A span is a run of free voxels in a column, from a floor up to a ceiling. The layers of these grids are a column's
// spans, lowest first; the layers above its last span are zero.
/// The water in each span of a column, in `voxel_units`. A span is a run of free voxels, and a layer is one span.
inline constexpr Grid2<std::int32_t> volume{"water.volume"};
/// What each span gained by flow in the last tick, in `voxel_units`.
inline constexpr Grid2<std::int32_t> rise{"water.rise"};
/// The z of each span's lowest voxel.
inline constexpr Grid2<std::int16_t> floor{"water.floor"};
/// The z of the voxel above each span: `sky` for the highest, and 0 where there is no span.
inline constexpr Grid2<std::int16_t> ceiling{"water.ceiling"};

// A face is where a span meets a span of the next column east or north. Going up a pair of columns, each face has a
// later span than the last on one side or both, so the sum of the two spans' layers tells it from the others. That sum
// is its layer here.
/// What crossed each face to the east in the last tick, in `voxel_units`.
inline constexpr Grid2<std::int32_t> flow_x{"water.flow_x"};
/// What crossed each face to the north in the last tick, in `voxel_units`.
inline constexpr Grid2<std::int32_t> flow_y{"water.flow_y"};

/// The layers of `flow_x` and `flow_y`, for those of `volume`.
constexpr int face_layers(int span_layers) {
    return 2 * span_layers - 1;
}

/// The water that stands in one span.
using Pool = space::Pool;
static_assert(voxel_units == Fixed::unit, "a Pool counts as a Fixed does");

/// Where the water is, for other systems and for presenters. It changes only with `volume`, `floor` and `ceiling`.
class Pools {
public:
    /// While `water` is off, all is dry.
    explicit Pools(const View& view)
        : volume_(view.read(volume)), floor_(view.read(floor)), ceiling_(view.read(ceiling)) {}

    /// 0 when water is off.
    int layers() const { return volume_.layout().extent().z; }
    /// The pool of a column's span, counted from 0 at the lowest.
    Pool at(int x, int y, int layer) const {
        const std::int32_t bottom = floor_.at(x, y, layer) * voxel_units;
        const std::int32_t room = std::max(0, ceiling_.at(x, y, layer) * voxel_units - bottom);
        return {bottom, bottom + std::min(volume_.at(x, y, layer), room)};
    }

    /// The span that holds a voxel or, for a solid voxel, the next span above it.
    int layer_of(Int3 voxel) const;
    /// How much of a voxel is under water, from 0 to `voxel_units`.
    std::int32_t depth_in(Int3 voxel) const;
    /// The highest pool of a column that is not dry; zeros if there is none.
    Pool top(int x, int y) const;
    /// Whether there is water, at any height, in the tile of 32 by 32 columns that holds one. It lets a pass skip a
    /// tile.
    bool is_in_tile_of(int x, int y) const;

private:
    Grid2<std::int32_t>::Reader volume_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
};

/// How the water moves. Unlike Pools, it also changes with `flow_x` and `flow_y`.
class Currents {
public:
    /// While `water` is off, nothing moves.
    explicit Currents(const View& view)
        : pools_(view),
          floor_(view.read(floor)),
          ceiling_(view.read(ceiling)),
          flow_x_(view.read(flow_x)),
          flow_y_(view.read(flow_y)) {}

    /// The mean velocity of the pool that wets a voxel, in voxels a tick; zero for a dry voxel. It is level.
    Vec3 velocity(Int3 voxel) const;

private:
    /// The flow east or north between a span and all that it meets in the next column, `side` steps along the axis.
    std::int64_t flow_through(Int3 span, Int3 axis, int side) const;

    Pools pools_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
    Grid2<std::int32_t>::Reader flow_x_;
    Grid2<std::int32_t>::Reader flow_y_;
};

}  // namespace retick::water
