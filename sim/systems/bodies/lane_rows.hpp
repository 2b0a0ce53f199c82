#pragma once

#include "sim/systems/bodies/colouring.hpp"
#include "sim/systems/bodies/stage.hpp"

// Between the 32.32 of bodies and manifolds, and the 32 bits of the lanes.

namespace retick::bodies {

/// The unit of an island's lanes.
struct LaneUnit {
    /// The finest in which a speed leaves room for 16 times its impulse.
    static LaneUnit for_speed(Real speed_max);

    /// It stops at ±`lane_limit`.
    std::int32_t narrowed(Real value) const {
        const std::int64_t half = (std::int64_t{1} << shift) >> 1;
        return static_cast<std::int32_t>(
            std::clamp<std::int64_t>((value.raw + half) >> shift, -lane_limit, lane_limit));
    }
    Real widened(std::int64_t value) const { return {value * (std::int64_t{1} << shift)}; }

    /// The bits that a Real loses.
    int shift = 0;
};

/// From 32.32, for a number below 32.
constexpr std::int32_t factor_of(Real value) {
    constexpr int dropped = Real::fraction_bits - factor_bits;
    return static_cast<std::int32_t>((value.raw + (1 << (dropped - 1))) >> dropped);
}

/// How a body enters the lanes.
struct LaneFrame {
    LaneFrame() = default;
    /// For something that keeps its velocity whatever it meets.
    LaneFrame(const Vector& velocity, LaneUnit unit);
    LaneFrame(const Rules& rules, const Mover& mover, LaneUnit unit, int substeps_per_step);

    /// Back in voxels and radians.
    Motion motion_of(const Twist& twist, LaneUnit unit) const;

    /// Takes a torque to a lever, as factors. Times its own transpose it is the inverse inertia.
    std::array<std::array<std::int32_t, 3>, 3> inverse_root{};
    /// When the step begins, and what it gains in each substep.
    Twist start{};
    Twist gain{};
    /// With all the gains of one step.
    Twist speed{};
    /// The same in voxels and radians.
    Motion motion;
};

/// What all the batches of an island share.
struct LaneSetting {
    std::span<const LaneFrame> frames;
    LaneUnit unit;
    Springs springs;
    bool planar = false;
};

/// How fast each point of each lane closed when the step began.
using Approaches = std::array<Lanes, contact_points_max>;

/// Makes the rows of up to `lane_count` manifolds, with their last impulses. Other lanes get the body `unmoved`.
void fill_batch(const LaneSetting& setting, std::span<const Edge> edges, std::uint32_t unmoved, ContactBatch& batch,
                Approaches& approaches);

/// One lane's impulses, each of which is `value_of(row)`.
template <class ValueOf>
Impulses impulses_in(const ContactBatch& batch, std::size_t lane, ValueOf value_of) {
    const auto direction = [&](std::size_t index) {
        const auto part = [&](std::size_t axis) {
            return Real{std::int64_t{batch.directions[index][axis][lane]} * (Real::unit / factor_one)};
        };
        return Vector{part(0), part(1), part(2)};
    };
    Impulses impulses{direction(1) * value_of(batch.friction_rows[0]) + direction(2) * value_of(batch.friction_rows[1]),
                      value_of(batch.friction_rows[2])};
    for (std::size_t point = 0; point < batch.point_count; ++point)
        impulses.normal[point] = value_of(batch.points[point].row);
    return impulses;
}

}  // namespace retick::bodies
