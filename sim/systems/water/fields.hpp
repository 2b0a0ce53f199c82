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
/// How far the head of each full span stands above its ceiling, in `voxel_units`; negative where it sucks.
inline constexpr Grid2<std::int32_t> pressure{"water.pressure"};
/// The z of each span's lowest voxel.
inline constexpr Grid2<std::int16_t> floor{"water.floor"};
/// The z of the voxel above each span: `sky` for the highest, and 0 where there is no span.
inline constexpr Grid2<std::int16_t> ceiling{"water.ceiling"};

/// The room that things take up in each span's pool, in `voxel_units`. It lifts the surface, and the rule takes it for
/// a rise of the bed. What is `moored` is no part of it.
inline constexpr Grid2<std::int32_t> displaced{"water.displaced"};

/// The part of a pool that is in free fall.
struct Sag {
    /// In `voxel_units`. If positive, so much of the pool does not yet weigh on the rest, as in a tall block that has
    /// just been let go. If negative, the pool has so far to fall to its floor.
    std::int32_t amount = 0;
    /// Downwards, in `voxel_units` a tick.
    std::int32_t speed = 0;

    /// The gap between the floor and the pool.
    std::int32_t hollow() const { return std::max(0, -amount); }

    /// Names its parts in the field.
    static void columns(Columns<Sag>& add) {
        add("amount", &Sag::amount);
        add("speed", &Sag::speed);
    }
};
/// What is in free fall in each span.
inline constexpr Grid2<Sag> sag{"water.sag"};

/// Whether a thing at rest fills a voxel: one that stands on the ground and could move, or one that nothing can move.
enum class Held : std::uint8_t { no, standing, fixed };
/// The voxels of things that the spans take for terrain.
inline constexpr Grid3<Held> moored{"water.moored"};

// A face is where a span meets a span of the next column east or north. Going up a pair of columns, each face has a
// later span than the last on one side or both, so the sum of the two spans' layers tells it from the others. That sum
// is its layer here.
/// What crossed each face to the east in the last tick, in `voxel_units`.
inline constexpr Grid2<std::int32_t> flow_x{"water.flow_x"};
/// What crossed each face to the north in the last tick, in `voxel_units`.
inline constexpr Grid2<std::int32_t> flow_y{"water.flow_y"};

/// Velocities count 2^22 to a voxel a tick.
inline constexpr int velocity_bits = 22;
/// The velocity through each face to the east: see `velocity_bits`.
inline constexpr Grid2<std::int32_t> velocity_x{"water.velocity_x"};
/// The velocity through each face to the north.
inline constexpr Grid2<std::int32_t> velocity_y{"water.velocity_y"};

/// The layers of the grids of faces, for those of `volume`.
constexpr int face_layers(int span_layers) {
    return 2 * span_layers - 1;
}

/// The water that stands in one span.
using Pool = space::Pool;
static_assert(voxel_units == Fixed::unit, "a Pool counts as a Fixed does");

/// Water that steps down further than this leaves the ground and flies.
inline constexpr std::int32_t step_max = 2 * voxel_units;

/// Water in the air. It is one column wide, and so is as tall as its amount.
struct Drop {
    /// Of its foot, in voxels.
    Vec3 position;
    /// In voxels a tick.
    Vec3 velocity;
    /// In `voxel_units`.
    std::int32_t amount = 0;

    /// The column that it is over, with z = 0. On the line between two it is still in the one that it comes from.
    Int3 column() const {
        const auto along = [](Fixed at, Fixed speed) { return (at.raw - (speed.raw > 0 ? 1 : 0)) >> voxel_bits; };
        return {along(position.x, velocity.x), along(position.y, velocity.y), 0};
    }
    /// How much of it is in a box of voxels.
    std::int32_t amount_in(const Box& box) const {
        if (!box.contains(column() + Int3{0, 0, box.low.z})) return 0;
        return Pool{position.z.raw, position.z.raw + amount}.between(box.low.z * voxel_units,
                                                                     (box.high.z + 1) * voxel_units);
    }

    /// Names its parts in the field.
    static void columns(Columns<Drop>& add) {
        add("position", &Drop::position);
        add("velocity", &Drop::velocity);
        add("amount", &Drop::amount);
    }
};

/// The drops over each tile of 32 by 32 columns, under the tile's id in `volume`, in order of their columns' y.
inline constexpr Blob<Drop> drops{"water.drops"};

/// Where the standing water is, for other systems and for presenters. It changes only with `volume`, `floor`,
/// `ceiling`, `displaced` and `sag`.
class Pools {
public:
    /// While `water` is off, all is dry.
    explicit Pools(const View& view)
        : volume_(view.read(volume)),
          floor_(view.read(floor)),
          ceiling_(view.read(ceiling)),
          displaced_(view.read(displaced)),
          sag_(view.read(sag)) {}

    /// The most spans that a column of this world can have; 0 when water is off. A column's last is `layer_of` the sky.
    int layers() const { return volume_.layout().extent().z; }
    /// The pool of a column's span, counted from 0 at the lowest. It runs through the things that float or move in it.
    Pool at(int x, int y, int layer) const {
        // The grids have one layout.
        if (!floor_.layout().contains({x, y, layer})) return {};
        const ChunkId chunk = floor_.layout().tile_of(x, y, layer);
        const int cell = Layout::index_in_tile(x, y);
        const std::int32_t bed = floor_.tile(chunk)[cell] * voxel_units;
        const std::int32_t water = volume_.tile(chunk)[cell];
        if (water <= 0) return {bed, bed};
        const std::int32_t top = std::max(bed, ceiling_.tile(chunk)[cell] * voxel_units);
        const std::int32_t bottom = std::min(bed + sag_.tile(chunk)[cell].hollow(), top);
        return {bottom, std::min(bottom + water + displaced_.tile(chunk)[cell], top)};
    }
    /// The water in that pool, without the things, in `voxel_units`: the most that can be taken from it.
    std::int32_t held(int x, int y, int layer) const {
        return std::min(volume_.at(x, y, layer), (ceiling_.at(x, y, layer) - floor_.at(x, y, layer)) * voxel_units);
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
    Grid2<std::int32_t>::Reader displaced_;
    Grid2<Sag>::Reader sag_;
};

/// How the water moves. Unlike Pools, it also changes with the grids of faces.
class Currents {
public:
    /// While `water` is off, nothing moves.
    explicit Currents(const View& view)
        : pools_(view),
          floor_(view.read(floor)),
          ceiling_(view.read(ceiling)),
          flow_x_(view.read(flow_x)),
          flow_y_(view.read(flow_y)),
          velocity_x_(view.read(velocity_x)),
          velocity_y_(view.read(velocity_y)) {}

    /// The mean velocity of the pool that wets a voxel, in voxels a tick; zero for a dry voxel. It is level.
    Vec3 velocity(Int3 voxel) const;

private:
    /// The velocity of a span's pool to the east or north.
    Fixed along(Int3 span, Int3 axis) const;

    Pools pools_;
    Grid2<std::int16_t>::Reader floor_;
    Grid2<std::int16_t>::Reader ceiling_;
    Grid2<std::int32_t>::Reader flow_x_;
    Grid2<std::int32_t>::Reader flow_y_;
    Grid2<std::int32_t>::Reader velocity_x_;
    Grid2<std::int32_t>::Reader velocity_y_;
};

}  // namespace retick::water
