#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// The inner loop of the soft step, in 32-bit integers, eight manifolds at a time. An island picks the unit of its
// speeds, impulses and gaps. A spin is multiplied by the root of its body's inertia, which makes it a speed too, and
// lets one vector serve a row both to measure a turn and to give it. Sums wrap, the same on every machine.

namespace retick::bodies {

inline constexpr std::size_t lane_count = 8;
/// The fraction bits of all that has no unit: directions, levers, shares and masses.
inline constexpr int factor_bits = 26;
inline constexpr std::int32_t factor_one = 1 << factor_bits;
/// No impulse along a normal is larger, and no gap or target.
inline constexpr std::int32_t lane_limit = 1 << 28;
/// An overlapping point forgets its impulse by 2^-4 in each substep, which is the damping of its spring.
inline constexpr int leak_bits = 4;
/// √2, for the octagon that stands for the cone of friction.
inline constexpr std::int32_t octagon_factor = 94'906'266;

using Lanes = std::array<std::int32_t, lane_count>;
using LaneVector = std::array<Lanes, 3>;
/// A velocity and then a spin, or what they add up to.
using Twist = std::array<std::int32_t, 6>;

struct alignas(64) LaneBody {
    Twist speed{};
    /// Since the step began.
    Twist moved{};
};

struct LaneRow {
    /// The lever in each of the two bodies.
    std::array<LaneVector, 2> levers{};
    /// 0 for a row that does nothing.
    Lanes mass{};
    /// In this substep, and in all so far.
    Lanes impulse{};
    std::array<std::int64_t, lane_count> total{};
};

struct LanePoint {
    LaneRow row;
    /// When the step began.
    Lanes gap{};
    /// The least speed at which it may part.
    Lanes target{};
};

/// Manifolds of which no two share a body that moves.
struct alignas(64) ContactBatch {
    std::array<Lanes, 2> bodies{};
    /// What the first body gains of an impulse; the second gets the rest.
    Lanes share{};
    Lanes friction{};
    /// The normal, and two directions across it.
    std::array<LaneVector, 3> directions{};
    /// Along those two, and against twisting.
    std::array<LaneRow, 3> friction_rows{};
    std::array<LanePoint, 4> points{};
    /// The most that any of its manifolds has.
    std::size_t point_count = 0;
};

/// How the contacts of an island answer their gaps.
struct Springs {
    std::int32_t substeps = 1;
    /// The speed at which an overlap of 1 parts, as a factor.
    std::int32_t rate = 0;
    /// The most that any overlap does.
    std::int32_t speed_max = 0;

    /// Gaps are held within this, so that their targets fit.
    std::int32_t gap_max() const { return lane_limit / substeps; }
};

enum class LanePass : std::uint8_t {
    /// Gives the bodies the impulses that the rows hold.
    warm,
    /// Before the bodies move: the points push as springs.
    push,
    /// After it: finds the new gaps, takes back the springs' speed, applies friction and adds to the totals.
    relax,
    /// Brings the points to targets that were set from outside, with friction.
    bounce,
};

/// A sum of products with factors, rounded to nearest.
constexpr std::int32_t lane_rounded(std::uint64_t sum) {
    return static_cast<std::int32_t>((sum + factor_one / 2) >> factor_bits);
}
constexpr std::uint64_t lane_wide(std::int32_t a, std::int32_t b) {
    return static_cast<std::uint64_t>(std::int64_t{a} * b);
}
constexpr std::int32_t lane_product(std::int32_t a, std::int32_t b) {
    return lane_rounded(lane_wide(a, b));
}
constexpr std::int32_t lane_sum(std::int32_t a, std::int32_t b) {
    return static_cast<std::int32_t>(std::int64_t{a} + b);
}
constexpr std::int32_t lane_difference(std::int32_t a, std::int32_t b) {
    return static_cast<std::int32_t>(std::int64_t{a} - b);
}

/// A point that is apart may close its gap within a substep, and one that overlaps is pushed out.
inline std::int32_t target_for(std::int32_t gap, const Springs& springs) {
    const std::int32_t depth = -std::clamp(gap, -springs.gap_max(), springs.gap_max());
    return depth < 0 ? depth * springs.substeps : std::min(lane_product(depth, springs.rate), springs.speed_max);
}

/// One pass over some batches, in order, one manifold at a time. It is what `pass_on_lanes` must give, bit for bit.
void plain_pass(LanePass pass, const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies);
/// The same on vectors, if they are allowed and the processor has them.
void pass_on_lanes(LanePass pass, const Springs& springs, std::span<ContactBatch> batches, std::span<LaneBody> bodies,
                   bool may_use_simd);

}  // namespace retick::bodies
