#include "sim/space/requests.hpp"

#include <algorithm>
#include <cstdint>

namespace retick::space {

Vec3 Impulse::velocity_gain(const World& world, std::int64_t mass_g) const {
    if (mass_g <= 0) return {};
    constexpr Int128 gain_max = Fixed::whole(64).raw;
    constexpr int grams_per_kilogram = 1000;
    const auto gain = [&](Fixed part) {
        const auto raw = divide_rounded<Int128>(Int128{part.raw} * grams_per_kilogram * Decimal::unit,
                                                world.voxel.billionths() * mass_g * ticks_per_second);
        return Fixed::from_raw(static_cast<std::int64_t>(std::clamp(raw, -gain_max, gain_max)));
    };
    return {gain(newton_seconds.x), gain(newton_seconds.y), gain(newton_seconds.z)};
}

Impulse Blast::impulse_on(const Occupant& occupant) const {
    const Aabb& bounds = occupant.bounds;
    Impulse impulse{occupant.id, bounds.middle(), {}};
    if (length(bounds.nearest_to(at) - at) > radius) return impulse;

    const Vec3 offset = bounds.middle() - at;
    const Vec3 away = offset == Vec3{} ? Vec3{{}, {}, Fixed::whole(1)} : normalised(offset);
    const auto shown = [](Fixed side, Fixed other_side, Fixed facing) {
        return Decimal::of(side) * Decimal::of(other_side) * Decimal::of(abs(facing));
    };
    const Vec3 size = bounds.size();
    const Decimal area = shown(size.y, size.z, away.x) + shown(size.x, size.z, away.y) + shown(size.x, size.y, away.z);
    const Decimal distance = Decimal::of(std::max(length(offset), Fixed::whole(1)));
    // However near and large, a thing is pushed by one half of the blast at most: π steradians along the way out.
    const Decimal solid_angle = std::min(area / (distance * distance), Decimal::ratio(355, 113));
    constexpr Decimal newton_seconds_max = 32'000;
    impulse.newton_seconds = away * std::clamp(power * solid_angle, Decimal(), newton_seconds_max).fixed();
    return impulse;
}

}  // namespace retick::space
