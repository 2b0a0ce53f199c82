#pragma once

#include <cstdint>

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/water/fields.hpp"

namespace retick::water {

inline constexpr int spans_max = 16;

// These limits keep every step of the rule within 32 bits, whatever the world and the settings.

/// What one span can hold, however hard it is pressed.
inline constexpr std::int32_t volume_max = 2 * sky * voxel_units;
/// What one face can pass in a tick.
inline constexpr std::int32_t flow_max = 64 * voxel_units;
/// The change of head in a tick that smoothing takes notice of.
inline constexpr std::int32_t surge_max = 64 * voxel_units;

/// Weights and friction are shares of 2^16, and below a half.
inline constexpr int weight_bits = 16;
/// The factors that scale a span's flows down to what it holds, or has room for, are shares of 2^15.
inline constexpr int factor_bits = 15;
inline constexpr int smoothing_bits = 8;

/// What a full span holds beyond its capacity counts 2^8 times as head, and its faces weigh that much less.
inline constexpr int pressure_bits = 8;
/// Lighter faces give a flow more energy. Slowing it by the square root, as the span fills, takes that back.
inline constexpr int filling_bits = pressure_bits / 2;
/// How far a span may overshoot as it fills. With none, flows that are rounded down would never quite fill it.
inline constexpr std::int32_t filling_slack = flow_max >> factor_bits;

// Within these limits a span under the sky never runs short of room, and friction needs one product.
inline constexpr std::int16_t open_floor_max = 1024;
inline constexpr std::int32_t open_volume_max = (sky - open_floor_max) * voxel_units - 4 * flow_max - 1;
inline constexpr std::int32_t open_friction_max = (1 << (31 - weight_bits)) / (flow_max >> weight_bits) - 1;

/// The settings, in the units of the rule.
struct Rules {
    /// Declares them.
    explicit Rules(Setup& setup);

    /// How many spans a column keeps.
    int spans = 0;
    /// The share of its flow that a face loses each tick.
    std::int32_t friction = 0;
    /// The share of last tick's change that is added to a head.
    std::int32_t smoothing = 0;
    /// The least depth at a face that flows.
    std::int32_t film = 0;
    /// g dt² / dx: the weight of a face that is one voxel deep.
    std::int32_t weight_per_voxel = 0;
    std::int32_t weight_max = 0;
    /// The depth at which a face reaches `weight_max`.
    std::int32_t weighted_depth_max = 0;
    /// The overfill at which a full span takes no more, and its head stops growing.
    std::int32_t overfill_max = 0;
};

}  // namespace retick::water
