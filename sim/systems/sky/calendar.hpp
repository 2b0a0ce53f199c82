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

private:
    /// The sun's path in one season.
    struct Arc {
        Fixed sunrise;
        Fixed sunset;
        /// In turns.
        Fixed noon_elevation;

        /// In turns: 0 at sunrise, 1/2 at sunset, and on through the night.
        Fixed angle_at(Fixed hour) const;
    };

    std::array<Arc, Heavens::months_per_year> arcs_{};
    Decimal minute_;
    /// Hours from the first of spring to tick 0, with 16 fraction bits.
    std::int64_t start_ = 0;
    Fixed full_moon_;
};

}  // namespace retick::sky
