#include "sim/systems/plants/clock.hpp"

#include <algorithm>

#include "sim/engine/math/one.hpp"

namespace retick::plants {
namespace {

constexpr std::int64_t seconds_per_hour = 3600;

/// A second has as many ticks as a game minute has game seconds.
std::int64_t game_seconds_at(std::int64_t tick, Decimal minute) {
    return (Decimal(std::max<std::int64_t>(tick, 0)) / minute).scaled(1);
}

}  // namespace

Clock::Clock(const View& view)
    : media_(view),
      minute_(media_.air().game_minute()),
      from_seconds_(game_seconds_at(view.number() - ticks_per_second, minute_)),
      to_seconds_(game_seconds_at(view.number(), minute_)),
      fires_(media_.fire().fires()),
      fire_reach_(view.world().voxels(2).round() + leaf_side) {}

int Clock::hours_ended(Fixed phase) const {
    const std::int64_t shift = seconds_per_hour * phase.raw / Fixed::unit;
    return static_cast<int>((to_seconds_ + shift) / seconds_per_hour - (from_seconds_ + shift) / seconds_per_hour);
}

Clock::Turns Clock::turns(std::int64_t count, int hours) const {
    const auto taken_by = [&](std::int64_t seconds) {
        return static_cast<std::int64_t>(Int128{seconds} * count / (seconds_per_hour * hours));
    };
    return {taken_by(from_seconds_), taken_by(to_seconds_)};
}

Fixed Clock::insolation(int hours) const {
    constexpr std::int64_t ticks_max = 1 << 30;
    const std::int64_t ticks = minute_.scaled(seconds_per_hour * hours);
    return media_.air().insolation(static_cast<int>(std::clamp<std::int64_t>(ticks, ticks_per_second, ticks_max)));
}

Fixed Clock::warmth() const {
    return ramp(media_.air().temperature(), 5, 15);
}

bool Clock::is_fire_near(const Box& columns) const {
    const Box near = columns.grown(fire_reach_);
    return std::ranges::any_of(fires_, [&](Int3 fire) { return near.contains(Int3{fire.x, fire.y, near.low.z}); });
}

Fixed ramp(Fixed value, int from, int to) {
    return std::clamp((value - Fixed::whole(from)) / (to - from), Fixed{}, one);
}

}  // namespace retick::plants
