#include "sim/systems/water/rules.hpp"

namespace retick::water {
namespace {

constexpr int fine_bits = 32;
/// Solids can lift water above the world, and a full span passes on its head.
constexpr int headroom = 64;
/// Of water.
constexpr int atmosphere_metres = 10;
/// The hundredths of a column that a wave, or the water itself, may cross in a substep.
constexpr std::int64_t wave_reach = 56;
constexpr std::int64_t current_reach = 60;

std::int32_t scaled_setting(Setup& setup, Parameter parameter, std::int64_t numerator, std::int64_t denominator = 1) {
    return static_cast<std::int32_t>(setup.setting(std::move(parameter)).number().scaled(numerator, denominator));
}

}  // namespace

Rules::Rules(Setup& setup) {
    // Coarse voxels are for large bodies of water, whose waves take longer and are calmed more slowly.
    const Decimal largeness = std::clamp(setup.world().voxel * 10, Decimal(1), Decimal(4));
    damping =
        scaled_setting(setup,
                       Parameter::number("damping", 0, 20, "1/s",
                                         "share of a slow flow lost per second; at 0 water may never come to rest")
                           .otherwise(Decimal::ratio(1, 5) / largeness),
                       1 << damping_bits, ticks_per_second);
    // Damping stands for all that calms a pond, and would be far too strong for a flood. So it stops growing at the
    // speed which it would bring to rest in 1.5 m, or in a longer way that leaves a large flood the same braking.
    const Decimal way = Decimal::ratio(3, 2) * largeness * largeness;
    const std::int64_t per_tick = std::int64_t{damping} * setup.world().voxels(way).raw;
    damped_speed = static_cast<std::int32_t>(
        std::min<std::int64_t>(per_tick >> (damping_bits + voxel_bits - velocity_bits), speed_max << velocity_bits));
    smoothing = scaled_setting(
        setup,
        Parameter::number("smoothing", 0, "0.25", "", "damps ripples one voxel long; near 0 waves can gain energy")
            .otherwise("0.1875"),
        1 << smoothing_bits);
    film = scaled_setting(
        setup,
        Parameter::number("film", "0.0001", 1, "voxels", "water thinner than this clings and does not flow")
            .otherwise("0.015625"),
        voxel_units);
    const World& world = setup.world();
    gravity = (world.gravity / world.voxel).scaled(std::int64_t{1} << fine_bits, ticks_per_second * ticks_per_second);
    sheet_speed = static_cast<std::int32_t>(integer_sqrt(gravity) << (velocity_bits - voxel_bits));
    head_max = (2 * world.size.z + headroom) * voxel_units;
    suction_max = std::min(world.voxels(atmosphere_metres).raw, head_max);
}

int substeps_needed(const Rules& rules, std::int32_t deepest, Speeds speeds) {
    if (deepest < rules.film && speeds.any == 0) return 1;
    // In 1/65536 voxel a tick.
    const std::int64_t wave = integer_sqrt(rules.gravity * std::clamp(deepest, 0, face_depth_max) >> voxel_bits);
    const auto crossing = [](std::int64_t wave_speed, std::int64_t current) {
        return 100 * wave_speed / wave_reach + 100 * (current >> (velocity_bits - voxel_bits)) / current_reach;
    };
    const std::int64_t needed = std::max(crossing(wave, speeds.deep), crossing(wave / 2, speeds.any));
    return static_cast<int>(std::min<std::int64_t>(needed / voxel_units + 1, substeps_max));
}

Pace::Pace(const Rules& rules, int count, int length)
    : substeps(count),
      stride(length),
      per_stride((1 << share_bits) / length),
      damped_speed(rules.damped_speed),
      smoothing(rules.smoothing * length),
      film(rules.film),
      sheet_speed(rules.sheet_speed) {
    duration = (1 << duration_bits) / substeps;
    damping = divide_up(rules.damping * stride, substeps);
    gravity = static_cast<std::int32_t>(divide_up<std::int64_t>(
        rules.gravity * stride, std::int64_t{substeps} << (fine_bits + voxel_bits - velocity_bits - gravity_bits)));
    // With the most smoothing, a wave is stable while g h dt² / dx² is under a third.
    const std::int64_t stable = (std::int64_t{substeps * substeps} << (fine_bits + voxel_bits)) / (3 * stride * stride);
    depth_limit = static_cast<std::int32_t>(std::min<std::int64_t>(stable / (rules.gravity + 1), face_depth_max));
    speed_limit = (std::min(substeps, speed_max * stride) << velocity_bits) / stride;
    push_limit = static_cast<std::int32_t>(
        std::min<std::int64_t>((std::int64_t{1} << (28 + gravity_bits)) / (gravity + 1), 1 << 28));
}

}  // namespace retick::water
