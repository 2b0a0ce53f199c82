#pragma once

#include <cstdint>

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::water {

// These limits keep every step of the rule within 32 bits, whatever the world and the settings.

/// What one span can hold, however hard it is pressed.
inline constexpr std::int32_t volume_max = 2 * sky * voxel_units;
/// The most of a face's depth that flows: that of the highest world.
inline constexpr std::int32_t face_depth_max = 1024 * voxel_units;
/// In voxels a tick.
inline constexpr int speed_max = 24;
/// Enough for the deepest water in the smallest voxels under the strongest gravity.
inline constexpr int substeps_max = 128;
/// The change of head in a substep that smoothing takes notice of.
inline constexpr std::int32_t surge_max = 64 * voxel_units;

inline constexpr int smoothing_bits = 8;
/// The parts of a face's water that came from elsewhere in a substep are shares of 2^15.
inline constexpr int share_bits = 15;
inline constexpr int damping_bits = 23;
inline constexpr int gravity_bits = 16;
/// A substep is a share of 2^30 of a tick.
inline constexpr int duration_bits = 30;

/// Friction holds back this much of every difference of head, in `voxel_units`. It brings water to an exact rest.
inline constexpr std::int32_t friction_head = 4;

/// Steps are rough. Water runs down one no faster than `Rules::sheet_speed`, and as much again for each 2^13 of its
/// depth, which is an eighth of a voxel. That counts up to this depth.
inline constexpr int sheet_depth_bits = 13;
inline constexpr std::int32_t sheet_depth_max = 16 * voxel_units;

/// A full span gives way by 2^-14 of its pressure, as water would whose sound ran at some 200 m/s.
inline constexpr int stiffness_bits = 14;
/// Overfill up to this is left alone, so that rounding does not keep a full span awake.
inline constexpr std::int32_t overfill_slack = 64;

/// Air gets into a full span once the water in it, or beside it, is this far under its roof.
inline constexpr std::int32_t air_gap = voxel_units / 8;

/// The settings, in the units of the rule.
struct Rules {
    /// Declares them.
    explicit Rules(Setup& setup);

    /// What a full span should be rid of. It is 0 at the highest pressure, which a sealed cave reaches and keeps.
    std::int32_t excess(std::int32_t overfill, std::int32_t top, std::int32_t pressed) const {
        return top + pressed >= head_max ? 0 : std::max(0, overfill - overfill_slack - (pressed >> stiffness_bits));
    }

    /// The share of its speed that a face loses each tick.
    std::int32_t damping = 0;
    /// The speed above which it loses no more.
    std::int32_t damped_speed = 0;
    /// The share of a substep's change that is added to a head.
    std::int32_t smoothing = 0;
    /// The least depth at a face that flows.
    std::int32_t film = 0;
    /// The speed of the thinnest sheet that runs down steps.
    std::int32_t sheet_speed = 0;
    /// In 2^-32 voxels a tick, each tick.
    std::int64_t gravity = 0;
    /// The height to which pressure could lift water.
    std::int32_t head_max = 0;
    /// The height of water that the air's pressure can hold up.
    std::int32_t suction_max = 0;
};

/// The greatest speeds of a body of water's faces: where it has more than a quarter of its greatest depth, and
/// anywhere.
struct Speeds {
    std::int32_t deep = 0;
    std::int32_t any = 0;
};

/// How many substeps a tick needs, for waves in the deepest water and for the fastest current.
int substeps_needed(const Rules& rules, std::int32_t deepest, Speeds speeds);

/// The most substeps of its basin that a calm tile takes as one. With more, smoothing would overflow.
inline constexpr int stride_max = 7;

/// The rules for one step of a body of water.
struct Pace {
    Pace() = default;
    /// For a step of `length` substeps, in a tick of `count`.
    Pace(const Rules& rules, int count, int length = 1);

    int substeps = 1;
    /// The substeps in a step. Fluxes are for one substep, and last for the whole step.
    int stride = 1;
    /// One over that, in shares.
    std::int32_t per_stride = 0;
    std::int32_t duration = 0;
    std::int32_t damping = 0;
    std::int32_t damped_speed = 0;
    std::int32_t smoothing = 0;
    std::int32_t film = 0;
    std::int32_t sheet_speed = 0;
    /// The speed that a unit of head gives a face.
    std::int32_t gravity = 0;
    // Water can deepen or gain speed within a tick. These keep it stable until the next takes more substeps.
    std::int32_t depth_limit = 0;
    std::int32_t speed_limit = 0;
    /// The greatest difference of head that counts.
    std::int32_t push_limit = 0;
};

}  // namespace retick::water
