#include "sim/systems/water/rules.hpp"

namespace retick::water {
namespace {

constexpr std::int64_t whole_weight = std::int64_t{1} << weight_bits;
/// A full span can pass on the head of water that stands this many voxels above the top of the world.
constexpr int headroom = 64;

std::int32_t scaled_setting(Setup& setup, Parameter parameter, std::int64_t numerator, std::int64_t denominator = 1) {
    return static_cast<std::int32_t>(setup.setting(std::move(parameter)).number().scaled(numerator, denominator));
}

}  // namespace

Rules::Rules(Setup& setup) {
    spans = setup
                .setting(Parameter::integer("spans", 1, spans_max, "",
                                            "how many spans a column keeps; the rest count as solid")
                             .otherwise(8))
                .int32();
    friction = scaled_setting(
        setup,
        Parameter::number("damping", 0, 20, "1/s", "share of flow lost per second; at 0 water may never come to rest")
            .otherwise("0.2"),
        whole_weight, ticks_per_second);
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
    // A wave is stable up to a weight of a half, and of a third with the most smoothing.
    weight_max = scaled_setting(setup,
                                Parameter::number("depth_cap", "0.05", "0.65", "",
                                                  "share of the greatest stable depth beyond which waves run no faster")
                                    .otherwise("0.55"),
                                whole_weight, 2);

    const World& world = setup.world();
    const std::int64_t weight = (world.gravity / world.voxel).scaled(whole_weight, ticks_per_second * ticks_per_second);
    const std::int64_t product_max = std::int64_t{weight_max} * voxel_units;
    weight_per_voxel =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(weight, world.gravity > 0 ? 1 : 0, product_max));
    weighted_depth_max = static_cast<std::int32_t>(product_max / std::max(weight_per_voxel, 1));
    overfill_max = (world.size.z + headroom) * (voxel_units >> pressure_bits);
}

}  // namespace retick::water
