#pragma once

#include <array>
#include <cstdint>

#include "sim/engine/schedule/setup.hpp"
#include "sim/systems/sky/fields.hpp"

namespace retick::sky {

/// The date, the sun and the moon, as a pure function of the tick.
class Calendar {
public:
    /// `minute` is the length of a game minute, in seconds.
    Calendar(Setup& setup, Decimal minute);

    Heavens at(std::int64_t tick) const;
    /// The mean sine of the sun's height over the `ticks` that end with `tick`. The night counts as 0.
    Fixed mean_sun_height(std::int64_t tick, int ticks) const;
    /// Of the air, in °C. `gloom` narrows the swing between day and night.
    Fixed temperature(std::int64_t tick, Fixed gloom) const;
    /// From 0 on the first of spring to just under 1.
    Fixed time_of_year(std::int64_t tick) const;
    Decimal minute() const { return minute_; }

private:
    /// The sun's path in one season.
    struct Arc {
        Fixed sunrise;
        Fixed sunset;
        /// In turns.
        Fixed noon_elevation;
        /// The mean of day and night in the middle of the season, in °C.
        Fixed temperature;

        /// In turns: 0 at sunrise, 1/2 at sunset, and on through the night.
        Fixed angle_at(Fixed hour) const;
    };

    /// Hours since the first of spring in year 0, with 16 fraction bits.
    std::int64_t time_at(std::int64_t tick) const;
    Heavens at_time(std::int64_t time) const;

    std::array<Arc, Heavens::months_per_year> arcs_{};
    Decimal minute_;
    /// Hours from the first of spring to tick 0, with 16 fraction bits.
    std::int64_t start_ = 0;
    Fixed full_moon_;
};

/// Lets the medium find the system's calendar.
struct SharedCalendar {
    const Calendar* calendar = nullptr;
};

}  // namespace retick::sky
