#pragma once

#include <cstdint>
#include <vector>

#include "sim/space/media.hpp"

namespace retick::plants {

inline constexpr int hours_per_day = 24;
inline constexpr int days_per_year = 112;

/// The game time that one step of the system covers, and its weather. Slow work is done in turns that are spread
/// evenly over game time, so that a day has as many of them at any pace.
class Clock {
public:
    explicit Clock(const View& view);

    const space::Media& media() const { return media_; }
    /// The speed of the calendar beside its usual one, at which a game minute takes 10 s.
    Decimal pace() const { return 10 / minute_; }
    /// From 0 on the first of spring to just under `days_per_year`.
    Fixed day_of_year() const { return media_.air().time_of_year() * days_per_year; }

    /// How many hours have ended in this step for a thing whose hours begin `phase` of the way through the world's.
    int hours_ended(Fixed phase) const;

    /// The things from `first` up to but not including `last`, to be taken modulo their count.
    struct Turns {
        std::int64_t first = 0;
        std::int64_t last = 0;
    };
    /// Whose turn it is in this step, of `count` things that each have one in so many `hours`.
    Turns turns(std::int64_t count, int hours) const;

    /// The mean insolation of the last `hours`, or of the whole step if that is longer.
    Fixed insolation(int hours) const;
    /// How well the temperature suits growth: from 0 at 5 °C to 1 at 15 °C.
    Fixed warmth() const;
    /// Whether anything burns within 2 m of some columns. Nothing grows there, or else under a fast calendar a fire
    /// would feed for ever on what came back behind it.
    bool is_fire_near(const Box& columns) const;

private:
    space::Media media_;
    Decimal minute_;
    /// Since tick 0, at the start and the end of the step.
    std::int64_t from_seconds_;
    std::int64_t to_seconds_;
    std::vector<Int3> fires_;
    /// In voxels.
    int fire_reach_;
};

/// From 0 at `from` to 1 at `to`, and level beyond both.
Fixed ramp(Fixed value, int from, int to);

}  // namespace retick::plants
